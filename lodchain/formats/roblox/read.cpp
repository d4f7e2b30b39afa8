#include <span>

#include <fmt/core.h>
#include <meshoptimizer.h>

#include "lodchain/error.hpp"
#include "lodchain/formats/flatten.hpp"
#include "lodchain/formats/normals.hpp"
#include "lodchain/formats/roblox/bones.hpp"
#include "lodchain/formats/roblox/mesh.hpp"
#include "lodchain/formats/roblox/write.hpp"
#include "lodchain/profile.hpp"
#include "lodchain/srgb.hpp"
#include "lodchain/text.hpp"

namespace lodchain::roblox {

namespace {

class MeshSource : public Source {
 public:
  std::string encode(const Shape& level) const override { return encode_level(model, inheritance, level); }

  Remaking remaking() const override { return Remaking::shape; }
  RemadeFiles encode_remade(std::span<const Model> levels) const override {
    RemadeFiles files;
    for (const Model& level : levels) {
      const Model flat = flattened(level);
      Inheritance own{.encoding = inheritance.encoding, .has_tangents = true};
      if (has_skin(flat)) own.rig = inheritance.rig;
      for (const Mesh& mesh : flat.shape) {
        std::vector<Weights>& weights = own.weights.emplace_back();
        for (const auto& [joints, shares] : mesh.influences) weights.push_back(weights_of(joints, shares));
        weights.resize(mesh.positions.size(), {{}, {255}});
      }
      files.levels.push_back(encode_level(flat, own, flat.shape));
    }
    return files;
  }

  void scale(double factor) override {
    Source::scale(factor);
    scale_rig(inheritance.rig, factor);
  }

  Inheritance inheritance;
};

// The corners of the finest level.
std::vector<uint32_t> top_level(const File& file) {
  std::span faces(file.faces);
  if (const std::vector<uint32_t>& starts = file.level_starts; starts.size() > 2) {
    if (!std::ranges::is_sorted(starts) || starts.back() > faces.size()) {
      corrupt(fmt::format("its level table does not fit its {} faces", faces.size()));
    }
    faces = faces.subspan(starts[0], starts[1] - starts[0]);
  }
  if (faces.empty()) throw MeshError("no faces in it; download or export it again");
  if (file.faces.size() > 2 && file.faces.back() == Face{} && file.faces.end()[-2] == Face{}) {
    throw MeshError("the file is cut off: zeros fill its end, as after a crash; download or export it again");
  }
  std::vector<uint32_t> corners;
  corners.reserve(3 * faces.size());
  for (const Face& face : faces) corners.insert(corners.end(), face.begin(), face.end());
  if (const uint32_t last = std::ranges::max(corners); last >= file.vertices.size()) {
    corrupt(fmt::format("a face uses vertex {}, and there are {}", last, file.vertices.size()));
  }
  return corners;
}

// The weights of the vertices that `corners` use, with bone numbers for palette slots. Empty without bones.
std::vector<Weights> resolve_weights(const File& file, std::span<const uint32_t> corners) {
  if (file.rig.bones.empty()) return {};
  if (file.skins.size() != file.vertices.size()) corrupt("it has not one set of bone weights for each vertex");
  std::vector<Subset> subsets = file.subsets;
  std::erase_if(subsets, [](const Subset& subset) { return subset.vertices == 0; });
  std::ranges::stable_sort(subsets, {}, &Subset::first_vertex);
  std::vector<Weights> weights(file.vertices.size());
  for (const uint32_t vertex : corners) {
    if (weights[vertex].shares[0] > 0) continue;
    const auto after = std::ranges::upper_bound(subsets, vertex, {}, &Subset::first_vertex);
    if (after == subsets.begin() || vertex - after[-1].first_vertex >= after[-1].vertices) {
      corrupt(fmt::format("vertex {} is in no subset, so its bones are unknown", vertex));
    }
    const Skin& skin = file.skins[vertex];
    std::array<uint32_t, 4> bones{};
    Vec4 shares{};
    for (size_t k = 0; k < bones.size(); ++k) {
      if (skin.weights[k] == 0) continue;
      bones[k] = skin.slots[k] < palette_size ? after[-1].palette[skin.slots[k]] : no_bone;
      shares[k] = skin.weights[k];
      if (bones[k] >= file.rig.bones.size()) corrupt(fmt::format("vertex {} follows a bone that is missing", vertex));
    }
    weights[vertex] = weights_of(bones, shares);
  }
  return weights;
}

// Text repeats a vertex for each face, and subsets repeat those that they share.
void merge_equal_vertices(std::vector<uint32_t>& corners, std::vector<Vertex>& vertices,
                          std::vector<Weights>& weights) {
  const std::array streams{meshopt_Stream{vertices.data(), sizeof(Vertex), sizeof(Vertex)},
                           meshopt_Stream{weights.data(), sizeof(Weights), sizeof(Weights)}};
  std::vector<uint32_t> remap(vertices.size());
  const size_t count = meshopt_generateVertexRemapMulti(remap.data(), corners.data(), corners.size(), vertices.size(),
                                                        streams.data(), weights.empty() ? 1 : 2);
  for (uint32_t& corner : corners) corner = remap[corner];
  const auto shrink = [&](auto& list) {
    meshopt_remapVertexBuffer(list.data(), list.data(), list.size(), sizeof(list[0]), remap.data());
    list.resize(count);
  };
  shrink(vertices);
  if (!weights.empty()) shrink(weights);
}

// Tells the two sides of a mirrored normal map apart. Empty where there is only one.
std::vector<uint32_t> bitangent_sides(std::span<const Vertex> vertices) {
  std::vector<uint32_t> sides;
  for (const Vertex& vertex : vertices) sides.push_back(vertex.tangent[3] < 127 ? 1 : 0);
  if (std::ranges::adjacent_find(sides, std::not_equal_to{}) == sides.end()) return {};
  return sides;
}

Mesh mesh_of(std::span<const Vertex> vertices, std::span<const Weights> weights, std::vector<uint32_t> corners) {
  const auto is_usable = [](float number) { return std::abs(number) <= 1e30F; };
  const bool has_uvs = std::ranges::any_of(vertices, [](const Vertex& vertex) { return vertex.uv != Vec2{}; });
  const bool has_colours = std::ranges::any_of(vertices, [](const Vertex& vertex) { return vertex.colour != white; });
  const bool has_tangents = std::ranges::any_of(vertices, [](const Vertex& one) { return one.tangent != Bytes4{}; });
  Mesh mesh;
  mesh.indices = std::move(corners);
  for (const auto& [p, normal, uv, tangent, c] : vertices) {
    if (!is_usable(p.x) || !is_usable(p.y) || !is_usable(p.z)) corrupt("a position is not a number, or beyond 1e30");
    mesh.positions.push_back(p);
    mesh.normals.push_back(unit_or(normal, {}));
    if (has_uvs) mesh.uvs.push_back(is_usable(uv[0]) && is_usable(uv[1]) ? uv : Vec2{});
    if (has_tangents) mesh.tangents.push_back(tangent_of(tangent));
    if (!has_colours) continue;
    mesh.colours.push_back(
        {from_srgb(c[0] / 255.F), from_srgb(c[1] / 255.F), from_srgb(c[2] / 255.F), static_cast<float>(c[3]) / 255});
  }
  for (const auto& [bones, shares] : weights) {
    Influences& influences = mesh.influences.emplace_back();
    std::ranges::copy(bones, influences.joints.begin());
    std::ranges::transform(shares, influences.weights.begin(), [](float share) { return share / 255; });
  }
  mesh.variants = bitangent_sides(vertices);
  fill_missing_normals(mesh);
  return mesh;
}

}  // namespace

std::unique_ptr<Source> load(std::string bytes, Reading& reading) {  // NOLINT(performance-unnecessary-value-param)
  const PhaseTimer timer(Phase::parse);
  File file = parse(bytes);
  std::vector<uint32_t> corners = top_level(file);
  std::vector<Weights> weights = resolve_weights(file, corners);
  merge_equal_vertices(corners, file.vertices, weights);

  auto source = std::make_unique<MeshSource>();
  Model& model = source->model;
  model.objects = {{reading.file.stem()}};
  model.parts = {{}};
  model.shape.push_back(mesh_of(file.vertices, weights, std::move(corners)));
  model.v_runs_down = file.encoding != Encoding::text;
  model.joints = joints_of(file.rig);
  make_up_poses(model, file.rig);
  for (const auto& [bones, shares] : weights) {
    model.most_influences = std::max<size_t>(model.most_influences, shares.size() - std::ranges::count(shares, 0));
  }

  source->inheritance = {file.encoding, std::move(file.rig), true, {std::move(weights)}};
  return source;
}

void check_level(std::string bytes) {
  // Sound files that `load` refuses.
  const bool is_of_later_version = bytes.starts_with("version ") && bytes.substr(0, 12) > "version 7.00";
  if (is_of_later_version || bytes.starts_with(gzip_mark) || has_utf16_mark(bytes)) return;
  Reading reading;
  load(std::move(bytes), reading);
}

}  // namespace lodchain::roblox
