#include "lodchain/formats/roblox/write.hpp"

#include <fmt/core.h>

#include "lodchain/formats/flatten.hpp"
#include "lodchain/formats/normals.hpp"
#include "lodchain/formats/roblox/bones.hpp"
#include "lodchain/formats/roblox/mesh.hpp"
#include "lodchain/srgb.hpp"

namespace lodchain::roblox {

namespace {

Bytes4 bytes_of(Vec4 colour) {
  const auto byte = [](float value) { return static_cast<uint8_t>(std::lround(255 * std::clamp(value, 0.F, 1.F))); };
  return {byte(to_srgb(colour[0])), byte(to_srgb(colour[1])), byte(to_srgb(colour[2])), byte(colour[3])};
}

constexpr float tangent_zero = 127;

Bytes4 stored_tangent(Vec4 tangent) {
  Bytes4 stored{};
  std::ranges::transform(tangent, stored.begin(),
                         [](float value) { return std::lround(std::clamp((value + 1) * tangent_zero, 0.F, 255.F)); });
  return stored;
}

class Gatherer {
 public:
  Gatherer(const Model& model, const Inheritance& inheritance)
      : model_(model), inheritance_(inheritance), file_{.encoding = inheritance.encoding, .rig = inheritance.rig} {}

  File gather(const Shape& level) && {
    for (size_t part = 0; part < level.size(); ++part) {
      if (model_.is_helper(part)) continue;
      level[part].normals.empty() ? add(part, with_normals(level[part])) : add(part, level[part]);
    }
    if (!weights_.empty()) build_subsets(file_, weights_);
    return std::move(file_);
  }

 private:
  void add(size_t part, const Mesh& mesh) {
    const uint32_t first = file_.vertices.size();
    const std::vector<Vec4>& tangents = model_.shape[part].tangents;
    const std::vector<Vec2> uvs = image_uvs(model_, part, mesh, file_.encoding != Encoding::text);
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
      Vertex& vertex = file_.vertices.emplace_back();
      vertex.position = storable(mesh.positions[i].as<double>() + inheritance_.origin);
      vertex.normal = mesh.normals[i];
      if (!uvs.empty()) vertex.uv = uvs[i];
      if (!mesh.colours.empty()) vertex.colour = bytes_of(mesh.colours[i]);
      if (inheritance_.has_tangents && !tangents.empty()) vertex.tangent = stored_tangent(tangents[mesh.origin_of(i)]);
      if (!file_.rig.bones.empty()) weights_.push_back(inheritance_.weights[part][mesh.origin_of(i)]);
    }
    const std::vector<uint32_t>& at = mesh.indices;
    for (size_t i = 0; i < at.size(); i += 3) {
      file_.faces.push_back({first + at[i], first + at[i + 1], first + at[i + 2]});
    }
  }

  const Model& model_;
  const Inheritance& inheritance_;
  File file_;
  std::vector<Weights> weights_;
};

// At 4096 sizes from the origin, a float has lost half of its bits.
bool is_too_far_for_floats(const Model& model) {
  if (model.origin == Vec3d{}) return false;
  Box box;
  for (const Mesh& mesh : model.shape) {
    for (const Vec3 position : mesh.positions) box.add(position.as<double>());
  }
  return length(model.origin) > 4096 * box.extent();
}

class Converter : public LevelWriter {
 public:
  Converter(const Model& model, Vec3d origin) : model_(model) {
    const bool has_colours = std::ranges::any_of(model.shape, [](const Mesh& mesh) { return !mesh.colours.empty(); });
    inheritance_.encoding = has_colours ? Encoding::with_colours : Encoding::without_colours;
    inheritance_.origin = origin;
    inherit_skins(model, inheritance_);
  }

  std::string encode(const Shape& level) const override { return encode_level(model_, inheritance_, level); }

  Remaking remaking() const override { return Remaking::shape; }
  RemadeFiles encode_remade(std::span<const Model> levels) const override {
    RemadeFiles files;
    for (const Model& level : levels) {
      Model flat = flattened(level);
      if (!has_skin(flat)) flat.joints.clear();
      files.levels.push_back(Converter(flat, inheritance_.origin).encode(flat.shape));
    }
    return files;
  }

 private:
  const Model& model_;
  Inheritance inheritance_;
};

}  // namespace

Vec4 tangent_of(Bytes4 stored) {
  Vec4 tangent{};
  std::ranges::transform(stored, tangent.begin(), [](float byte) { return byte / tangent_zero - 1; });
  return tangent;
}

std::string encode_level(const Model& model, const Inheritance& inheritance, const Shape& level) {
  return serialise(Gatherer(model, inheritance).gather(level));
}

std::unique_ptr<LevelWriter> writer_for(const Model& model, Reading& reading) {
  const size_t helpers = std::ranges::count(model.objects, true, &Object::is_helper);
  const size_t drawn = model.objects.size() - helpers;
  if (drawn > 1)
    reading.note_of_joining =
        reading.notes.emplace_back(fmt::format("a .mesh file is one mesh, so levels join its {} objects", drawn));
  note_losses(".mesh",
              {{!model.materials.empty(), "materials"},
               {!model.images.empty(), "textures"},
               {helpers > 0, "cages and attachments"},
               {has_morphs(model), "morph targets"},
               {model.uv_sets > 1, "other UV sets"},
               {model.most_influences > 4, "bone influences beyond 4 a vertex"},
               {model.has_animations, "animations"}},
              reading);
  const bool is_moved = is_too_far_for_floats(model);
  if (is_moved) reading.notes.emplace_back("it lies too far out for a .mesh file's numbers, so levels are centred");
  return std::make_unique<Converter>(model, is_moved ? Vec3d{} : model.origin);
}

}  // namespace lodchain::roblox
