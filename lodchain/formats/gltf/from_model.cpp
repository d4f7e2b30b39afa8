// Builds a document for a model that came in another format.
#include <fmt/core.h>

#include "lodchain/formats/gltf/gltf.hpp"
#include "lodchain/formats/gltf/images.hpp"
#include "lodchain/formats/gltf/levels.hpp"
#include "lodchain/formats/gltf/materials.hpp"
#include "lodchain/formats/gltf/node_state.hpp"
#include "lodchain/formats/gltf/weights.hpp"

namespace lodchain::gltf {

namespace {

Json named(const std::string& name) {
  return name.empty() ? Json::object() : Json{{"name", name}};
}

Json node_at(const std::string& name, const NodeState& state) {
  const auto listed = [](Vec3d v) { return Json{v.x, v.y, v.z}; };
  const NodeState still;
  Json node = named(name);
  if (state.translation != still.translation) node["translation"] = listed(state.translation);
  if (state.rotation != still.rotation) node["rotation"] = state.rotation;
  if (length(state.scale - still.scale) > 1e-9) node["scale"] = listed(state.scale);
  return node;
}

size_t wrap_code(Texture::Wrap wrap) {
  return wrap == Texture::Wrap::clamp ? clamp_code : wrap == Texture::Wrap::mirror ? mirror_code : repeat_code;
}

std::vector<Attribute> weights_of(const Mesh& mesh) {
  std::vector<Attribute> attributes{{"JOINTS_0", {Layout::floats(4)}}, {"WEIGHTS_0", {Layout::floats(4)}}};
  for (const auto& [joints, weights] : mesh.influences) {
    std::ranges::copy(joints, std::back_inserter(attributes[0].stream.values));
    std::ranges::copy(weights, std::back_inserter(attributes[1].stream.values));
  }
  attributes[0].stream.values.resize(mesh.positions.size() * 4);
  attributes[1].stream.values.resize(mesh.positions.size() * 4);
  cure_weights(attributes);
  return attributes;
}

class Builder {
 public:
  Builder(const Model& model, Reading& reading) : model_(model), reading_(reading), meshes_(model.objects.size()) {}

  std::unique_ptr<LevelWriter> build() && {
    json_["asset"] = {{"version", "2.0"}, {"generator", "runner lod"}};
    json_["scene"] = 0;
    add_joints();
    const auto parts = parts_by_object(model_);
    for (size_t object = 0; object < parts.size(); ++object) add_object(object, parts[object]);
    place_images(json_, images_, true, shared_);
    return std::make_unique<Levels>(std::move(json_), std::move(shared_), std::move(meshes_), model_, true);
  }

 private:
  size_t add(const char* list_name, Json item) {
    json_[list_name].push_back(std::move(item));
    return json_[list_name].size() - 1;
  }

  void add_root(Json node) {
    const size_t index = add("nodes", std::move(node));
    json_["scenes"][0]["nodes"].push_back(index);
  }

  // A joint's node has the joint's index. One more node is the root that a skin's joints must share.
  void add_joints() {
    if (model_.joints.empty()) return;
    for (const Joint& joint : model_.joints) {
      const Transform local =
          joint.parent == no_index ? joint.bind : model_.joints[joint.parent].bind.inverse() * joint.bind;
      add("nodes", node_at(joint.name, NodeState::of(local)));
    }
    add_root(node_at("Armature", {model_.origin}));
    for (size_t joint = 0; joint < model_.joints.size(); ++joint) {
      json_["nodes"][std::min<size_t>(model_.joints[joint].parent, model_.joints.size())]["children"].push_back(joint);
    }
  }

  size_t skin_for(const Transform& placement) {
    const auto known = std::ranges::find(skins_, placement);
    if (known != skins_.end()) return known - skins_.begin();
    skins_.push_back(placement);
    Json skin;
    std::vector<float> matrices;
    for (size_t joint = 0; joint < model_.joints.size(); ++joint) {
      skin["joints"].push_back(joint);
      const auto [x, y, z, offset] = model_.joints[joint].bind.inverse() * placement;
      for (const Vec3 column : {x.as<float>(), y.as<float>(), z.as<float>(), offset.as<float>()}) {
        matrices.insert(matrices.end(), {column.x, column.y, column.z, 0});
      }
      matrices.back() = 1;
    }
    skin["inverseBindMatrices"] = shared_.add_floats({"MAT4", 16}, matrices);
    return add("skins", std::move(skin));
  }

  void add_object(size_t index, const std::vector<uint32_t>& parts) {
    const Object& object = model_.objects[index];
    bool is_skinned = false;
    size_t targets = 0;
    for (const uint32_t part : parts) {
      is_skinned |= !model_.shape[part].influences.empty();
      targets = std::max(targets, model_.shape[part].morphs.size());
    }
    add("meshes", named(object.name));
    for (const uint32_t part : parts) meshes_[index].push_back(primitive_for(part, is_skinned, targets));
    for (const Transform& instance : object.instances) {
      NodeState state = NodeState::of(instance);
      state.translation = state.translation + model_.origin;
      Json node = node_at(object.name, is_skinned ? NodeState{} : state);
      node["mesh"] = index;
      if (is_skinned) node["skin"] = skin_for(instance);
      add_root(std::move(node));
    }
  }

  Primitive primitive_for(uint32_t part, bool is_skinned, size_t targets) {
    const Mesh& mesh = model_.shape[part];
    Primitive primitive{.part = part, .flips_v = !model_.v_runs_down};
    const uint32_t material = model_.parts[part].material;
    if (material != no_index) {
      primitive.members = fmt::format(R"(,"material":{})", material_for(material, !mesh.uvs.empty()));
    }
    if (is_skinned) primitive.carried = weights_of(mesh);
    primitive.targets.assign(targets, {{"POSITION", {Layout::floats(3)}}});
    return primitive;
  }

  // glTF allows no texture on triangles without UVs.
  size_t material_for(uint32_t index, bool has_uvs) {
    const Material& material = model_.materials[index];
    const bool is_textured = has_uvs && image_for(material);
    const auto [known, is_new] = materials_.try_emplace({index, is_textured}, materials_.size());
    if (!is_new) return known->second;
    Json described = named(material.name);
    Json& surface = described["pbrMetallicRoughness"] = {{"metallicFactor", 0}};
    for (const float value : material.colour) surface["baseColorFactor"].push_back(std::clamp(value, 0.0F, 1.0F));
    if (is_textured) surface["baseColorTexture"] = texture_use(material);
    if (material.alpha == Material::Alpha::blended) described["alphaMode"] = "BLEND";
    if (material.alpha == Material::Alpha::cut_out) {
      described.update({{"alphaMode", "MASK"}, {"alphaCutoff", material.alpha_cutoff}});
    }
    if (material.double_sided) described["doubleSided"] = true;
    return add("materials", std::move(described));
  }

  Json texture_use(const Material& material) {
    const Texture& texture = material.texture.image == no_index ? material.mask : material.texture;
    const size_t sampler =
        add("samplers", {{"wrapS", wrap_code(texture.wrap_u)}, {"wrapT", wrap_code(texture.wrap_v)}});
    Json use{{"index", add("textures", {{"source", *image_for(material)}, {"sampler", sampler}})}};
    if (texture.uv_map == Transform{}) return use;
    const Transform flip = model_.v_runs_down ? Transform{} : Transform{.y = {0, -1, 0}, .offset = {0, 1, 0}};
    const Transform map = flip * texture.uv_map * flip;
    const double angle = std::atan2(-map.x.y, map.x.x);
    use["extensions"]["KHR_texture_transform"] = {
        {"offset", {map.offset.x, map.offset.y}},
        {"rotation", angle},
        {"scale", {length(map.x), map.y.x * std::sin(angle) + map.y.y * std::cos(angle)}}};
    declare(json_, "extensionsUsed", "KHR_texture_transform");
    return use;
  }

  // Nothing for a material that has no readable image.
  std::optional<size_t> image_for(const Material& material) {
    const uint32_t colours = material.texture.image, mask = material.mask.image;
    const auto [known, is_new] = image_numbers_.try_emplace({colours, mask});
    if (!is_new) return known->second;
    const Image none;
    const Image& original = colours == no_index ? none : model_.images[colours];
    std::optional<Image> image = embeddable(original, mask == no_index ? nullptr : &model_.images[mask]);
    if (image) {
      known->second = add("images", named(std::filesystem::path(image->name).stem()));
      images_.push_back(std::move(*image));
    } else if (!original.bytes.empty()) {
      reading_.notes.push_back(fmt::format("the levels lack the texture {}; save it as PNG or JPEG", original.name));
    }
    return known->second;
  }

  const Model& model_;
  Reading& reading_;
  Json json_;
  Packer shared_;
  Primitives meshes_;
  std::vector<Transform> skins_;
  std::vector<Image> images_;
  std::map<std::pair<uint32_t, bool>, size_t> materials_;
  std::map<std::pair<uint32_t, uint32_t>, std::optional<size_t>> image_numbers_;
};

}  // namespace

std::unique_ptr<LevelWriter> writer_for(const Model& model, Reading& reading) {
  return Builder(model, reading).build();
}

}  // namespace lodchain::gltf
