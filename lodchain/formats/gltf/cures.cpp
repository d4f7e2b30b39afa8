#include "lodchain/formats/gltf/cures.hpp"

#include <numeric>

#include "lodchain/formats/gltf/node_state.hpp"
#include "lodchain/formats/gltf/primitive_read.hpp"

namespace lodchain::gltf {

namespace {

template <typename Values>
bool is_unit(const Values& values) {
  return std::abs(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) - 1) < 2e-3;
}

void cure_rotations(Document& document, size_t accessor) {
  Stream keys = document.read(accessor);
  bool is_changed = false;
  for (size_t i = 0; i < keys.count() && keys.layout.width == 4; ++i) {
    const std::span key = keys[i];
    if (is_unit(key)) continue;
    std::ranges::copy(normalized({key[0], key[1], key[2], key[3]}), key.begin());
    is_changed = true;
  }
  if (is_changed) document.replace(accessor, keys.values);
}

void add_extensions_of(const Json& value, Json& names) {
  for (auto inner = value.begin(); inner != value.end(); ++inner) {
    if (!inner->is_structured() || (value.is_object() && inner.key() == "extras")) continue;
    if (value.is_object() && inner.key() == "extensions" && inner->is_object()) {
      for (const auto& [name, content] : inner->items()) declare(names, "extensionsUsed", name);
    }
    add_extensions_of(*inner, names);
  }
}

}  // namespace

void cure_bounds(Document& document, size_t accessor) {
  const Stream stream = document.read(accessor);
  if (stream.values.empty() || stream.layout.component != Component::f32) return;
  const auto [low, high] = bounds_of(stream.values, stream.layout.width);
  Json& described = document.json["accessors"][accessor];
  described["min"] = low;
  described["max"] = high;
}

void cure_accessors(Document& document) {
  std::vector<bool> is_cured(list(document.json, "accessors").size());
  const auto cure = [&](const Json& reference, const auto& how) {
    const size_t accessor = document.index("accessors", reference);
    if (!is_cured[accessor]) how(document, accessor);
    is_cured[accessor] = true;
  };
  for (const Json& mesh : list(document.json, "meshes")) {
    for (const Json& primitive : list(mesh, "primitives")) {
      const Json& positions = member(member(primitive, "attributes"), "POSITION");
      if (!has_triangles(primitive) && !positions.is_null()) cure(positions, cure_bounds);
    }
  }
  for (const Json& animation : list(document.json, "animations")) {
    const Json& samplers = list(animation, "samplers");
    for (const Json& channel : list(animation, "channels")) {
      const Json& sampler = samplers.at(whole_at(channel, "sampler"));
      cure(member(sampler, "input"), cure_bounds);
      if (text_at(member(channel, "target"), "path") == "rotation" &&
          text_at(sampler, "interpolation") != "CUBICSPLINE") {
        cure(member(sampler, "output"), cure_rotations);
      }
    }
  }
}

void cure_nodes(Json& document) {
  if (list(document, "nodes").empty()) return;
  for (Json& node : document["nodes"]) {
    const std::vector<double> turn = numbers_at(node, "rotation", {0, 0, 0, 1});
    if (!is_unit(turn)) node["rotation"] = normalized({turn[0], turn[1], turn[2], turn[3]});
    for (const char* key : {"children", "weights"}) {
      if (node.contains(key) && node[key].empty()) node.erase(key);
    }
    if (!node.contains("skin")) continue;
    const Json none;
    const Json& primitives =
        node.contains("mesh") ? list(document["meshes"][whole_at(node, "mesh")], "primitives") : none;
    const auto has_joints = [](const Json& primitive) { return member(primitive, "attributes").contains("JOINTS_0"); };
    if (std::none_of(primitives.begin(), primitives.end(), has_joints)) node.erase("skin");
  }
}

void cure_extension_lists(Json& document, const Primitives& meshes) {
  Json used{{"extensionsUsed", list(document, "extensionsUsed")}};
  add_extensions_of(document, used);
  if (!used["extensionsUsed"].empty()) document.update(used);
  // Levels are stored plainly, but for the points and lines that they copy.
  bool has_copies = false, has_draco = false;
  for (const auto& primitives : meshes) {
    for (const Primitive& primitive : primitives) {
      has_copies |= primitive.is_verbatim;
      has_draco |= primitive.is_verbatim && primitive.members.contains(draco_extension);
    }
  }
  for (const char* name : meshopt_extensions) undeclare(document, name);
  if (!has_copies) undeclare(document, "KHR_mesh_quantization");
  if (!has_draco) undeclare(document, draco_extension);
}

void drop_unused_extension_names(Json& document, const Primitives& meshes) {
  // This one has no member anywhere.
  Json used{{"extensionsUsed", Json::array({"KHR_mesh_quantization"})}};
  add_extensions_of(document, used);
  const Json &names = used["extensionsUsed"], declared = list(document, "extensionsUsed");
  for (const Json& name : declared) {
    if (std::find(names.begin(), names.end(), name) == names.end()) undeclare(document, name);
  }
  cure_extension_lists(document, meshes);
}

}  // namespace lodchain::gltf
