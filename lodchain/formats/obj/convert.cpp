// Writes a model that came in another format, or was remade.
#include "lodchain/formats/flatten.hpp"
#include "lodchain/formats/obj/library_writer.hpp"
#include "lodchain/formats/obj/obj.hpp"
#include "lodchain/formats/obj/source.hpp"
#include "lodchain/roblox_limits.hpp"

namespace lodchain::obj {

namespace {

// Such as a normal map.
bool has_other_maps(const Model& model) {
  std::set<uint32_t> base_colours;
  for (const Material& material : model.materials) base_colours.insert(material.texture.image);
  base_colours.erase(no_index);
  return base_colours.size() < model.images.size();
}

bool has_clear_vertices(const Mesh& mesh) {
  return std::ranges::any_of(mesh.colours, [](const Vec4& colour) { return colour[3] < 1; });
}

// three.js takes `-clamp on` for a part of the image's name, so it is written only where UVs leave the image.
Material clamped_only_if_needed(const Model& model, uint32_t index, std::span<const uint32_t> parts) {
  Material material = model.materials[index];
  for_each_texture(material, [&](Texture& texture) {
    if (texture.wrap_u != Texture::Wrap::clamp) return;
    const auto is_inside = [&](Vec2 uv) {
      const Vec3 mapped = texture.uv_map({uv[0], uv[1], 0}).as<float>();
      return is_in_square({mapped.x, mapped.y});
    };
    const auto fits = [&](uint32_t part) { return std::ranges::all_of(model.shape[part].uvs, is_inside); };
    if (std::ranges::all_of(parts, fits)) texture.wrap_u = texture.wrap_v = Texture::Wrap::repeat;
  });
  return material;
}

// All of an OBJ file but its shape and libraries, with the materials that its parts use. `model` is flattened.
ObjSource skeleton_of(const Model& model, Namer object_name, const std::string& plain_material) {
  ObjSource skeleton;
  std::vector<Material>& materials = skeleton.model.materials;
  std::vector<std::string> names;
  names.reserve(model.objects.size());
  for (const Object& object : model.objects) names.push_back(object_name(object.name));
  std::map<uint32_t, uint32_t> numbers{{no_index, no_index}};
  std::map<uint32_t, std::vector<uint32_t>> users;
  for (uint32_t part = 0; part < model.parts.size(); ++part) users[model.parts[part].material].push_back(part);
  for (const auto& [old, parts] : users) {
    // A `usemtl` holds until the next, so a part without a material needs a plain one.
    if (old == no_index && materials.empty()) break;
    numbers[old] = materials.size();
    materials.push_back(old == no_index ? Material{plain_material} : clamped_only_if_needed(model, old, parts));
  }
  for (size_t i = 0; i < model.parts.size(); ++i) {
    const Part& part = model.parts[i];
    skeleton.model.parts.push_back({part.object, numbers[part.material]});
    skeleton.labels.push_back({part.object + 1, names[part.object], "", !model.shape[i].normals.empty()});
  }
  return skeleton;
}

// For a library of our own, which has no texture transforms.
Shape with_image_uvs(const Model& model, const Shape& level) {
  Shape shape;
  for (size_t part = 0; part < level.size(); ++part) {
    const Mesh& mesh = level[part];
    shape.push_back({mesh.positions, mesh.normals, image_uvs(model, part, mesh, false), mesh.colours, mesh.indices});
  }
  return shape;
}

// Whether the libraries of `source` say all that `level` needs.
bool keeps_materials(const Model& level, const Model& source) {
  const auto is_kept = [&](const Part& part) {
    if (part.material == no_index) return true;
    const Material& material = level.materials[part.material];
    if (material.origin == no_index) return false;
    const auto uv_maps = [](const Material& one) {
      std::vector<Transform> maps;
      for_each_texture(one, [&](const Texture& texture) { maps.push_back(texture.uv_map); });
      return maps;
    };
    const Material& before = source.materials[material.origin];
    return material.name == before.name && material.colour == before.colour && uv_maps(material) == uv_maps(before);
  };
  return std::ranges::all_of(level.parts, is_kept) &&
         std::ranges::none_of(level.images, [](const Image& image) { return image.file.empty(); });
}

// `source` is null for a model that came in another format.
RemadeFiles write_remade(std::span<const Model> levels, Reading reading, const ObjSource* source) {
  const auto is_kept = [&](const Model& level) { return keeps_materials(level, source->model); };
  std::optional<LibraryWriter> library;
  if (source == nullptr || (may_write_library(reading) && !std::ranges::all_of(levels, is_kept))) {
    library.emplace(reading, may_write_library(reading));
  }
  std::vector<ObjSource> skeletons;
  std::vector<Shape> shapes;
  bool has_materials = false;
  for (Model level : levels) {
    level.poses.clear();
    level.rest.reset();
    level = flattened(std::move(level));
    ObjSource& skeleton = skeletons.emplace_back(skeleton_of(level, Namer("Object", source != nullptr), "default"));
    if (library) library->add(level, skeleton.model.materials);
    has_materials |= !skeleton.model.materials.empty();
    shapes.push_back(library ? with_image_uvs(level, level.shape) : std::move(level.shape));
  }
  std::vector<std::string> libraries;
  if (!library) libraries = source->libraries;
  if (library && has_materials) libraries = {library->finish()};
  const bool is_smooth = source != nullptr && std::ranges::any_of(source->labels, &Labels::smooth);
  RemadeFiles files;
  for (size_t i = 0; i < levels.size(); ++i) {
    ObjSource& skeleton = skeletons[i];
    skeleton.libraries = libraries;
    if (source != nullptr) {
      skeleton.model.origin = source->model.origin;
      skeleton.style = source->style;
      // Without normals, the `s` statement says how it is shaded.
      for (Labels& labels : skeleton.labels) labels.smooth |= is_smooth;
    }
    files.levels.push_back(skeleton.encode(shapes[i]));
  }
  if (library) files.companions = std::move(library->companions);
  return files;
}

Remaking remaking_for(const Reading& reading) {
  return may_write_library(reading) ? Remaking::colour_maps : Remaking::shape;
}

void note_what_is_lost(const Model& model, bool has_lighting, Reading& reading) {
  const auto any_material = [&](auto is_so) {
    return std::ranges::any_of(model.materials, is_so, &Material::lighting);
  };
  const bool glows = any_material([](const Lighting& l) { return l.emission != Vec3{}; });
  const bool shines = any_material([](const Lighting& l) { return l.roughness < 1 || l.metalness > 0; });
  const bool has_occlusion = any_material([](const Lighting& l) { return l.occlusion_map.image != no_index; });
  note_losses("OBJ",
              {{!model.joints.empty(), "rig"},
               {has_morphs(model), "morph targets"},
               {!has_lighting && has_other_maps(model), "maps other than base colour"},
               {has_lighting && has_occlusion, "occlusion map"},
               {!has_lighting && glows, "emission"},
               {!has_lighting && shines, "roughness and metalness"},
               {model.uv_sets > 1, "other UV sets"},
               {std::ranges::any_of(model.shape, has_clear_vertices), "vertex alpha"},
               {model.has_animations, "animations"}},
              reading);
}

class Converter : public LevelWriter {
 public:
  Converter(const Model& model, Reading& reading)
      : model_(model), reading_(reading), skeleton_(skeleton_of(model, Namer("Object"), "")) {
    LibraryWriter library(reading, false);
    if (skeleton_.model.materials.empty()) return;
    library.add(model, skeleton_.model.materials);
    skeleton_.libraries = {library.finish()};
    companions_ = std::move(library.companions);
  }

  std::string encode(const Shape& level) const override { return skeleton_.encode(with_image_uvs(model_, level)); }
  std::vector<Companion> companions() const override { return companions_; }
  Remaking remaking() const override { return remaking_for(reading_); }
  RemadeFiles encode_remade(std::span<const Model> levels) const override {
    return write_remade(levels, reading_, nullptr);
  }

 private:
  const Model& model_;
  Reading reading_;
  ObjSource skeleton_;
  std::vector<Companion> companions_;
};

}  // namespace

Remaking ObjSource::remaking() const {
  return remaking_for(reading);
}

RemadeFiles ObjSource::encode_remade(std::span<const Model> levels) const {
  return write_remade(levels, reading, this);
}

std::unique_ptr<LevelWriter> writer_for(const Model& model, Reading& reading) {
  note_what_is_lost(model, false, reading);
  return std::make_unique<Converter>(model, reading);
}

void revise_notes_for_remade(const Model& model, Reading& reading) {
  if (std::erase(reading.notes, reading.note_of_losses) > 0)
    note_what_is_lost(model, may_write_library(reading), reading);
}

}  // namespace lodchain::obj
