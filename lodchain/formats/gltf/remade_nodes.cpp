#include "lodchain/formats/gltf/remade_nodes.hpp"

#include <fmt/core.h>

#include "lodchain/formats/gltf/references.hpp"

namespace lodchain::gltf {

namespace {

using Twins = std::vector<std::vector<size_t>>;  // For each of the source's nodes.

// Each instance keeps its own name, with what the object's has gained.
void rename(Json& described, const Heir& heir, bool is_first) {
  if (heir.name == heir.old_name) return;
  const std::string own = text_at(described, "name");
  const bool has_suffix = !is_first && !own.empty() && heir.name.starts_with(heir.old_name);
  described["name"] = has_suffix ? own + heir.name.substr(heir.old_name.size()) : heir.name;
}

void add_twins_to(Json& owner, const char* key, const Twins& twins) {
  for (size_t i = 0, count = list(owner, key).size(); i < count; ++i) {
    for (const size_t twin : twins[whole(owner[key][i], key)]) owner[key].push_back(twin);
  }
}

// Materials and meshes have other numbers now, so pointers to them go.
void share_channels(Json& animation, const Twins& twins) {
  Json channels = Json::array();
  for (Json& channel : items_of(animation, "channels")) {
    const auto [node, path] = target_of(channel);
    if (path.starts_with("/materials/") || path.starts_with("/meshes/")) continue;
    channels.push_back(channel);
    if (!node || *node >= twins.size()) continue;
    for (const size_t twin : twins[*node]) {
      Json& target = channel["target"];
      if (target.contains("node")) {
        target["node"] = twin;
      } else {
        target["extensions"]["KHR_animation_pointer"]["pointer"] = fmt::format("/nodes/{}/{}", twin, path);
      }
      channels.push_back(channel);
    }
  }
  animation["channels"] = std::move(channels);
}

bool has_joints(const Json& mesh) {
  const Json& primitives = list(mesh, "primitives");
  return std::any_of(primitives.begin(), primitives.end(),
                     [](const Json& primitive) { return member(primitive, "attributes").contains("JOINTS_0"); });
}

class Seater {
 public:
  explicit Seater(Json& document)
      : document_(document),
        meshes_(std::exchange(document["meshes"], Json::array())),
        nodes_(list(document, "nodes")),
        users_(meshes_.size()),
        is_seated_(meshes_.size()),
        twins_(nodes_.size()) {
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (!nodes_[node].contains("mesh")) continue;
      users_[whole_at(nodes_[node], "mesh")].push_back(node);
      drop_mesh(document["nodes"][node]);
    }
  }

  void seat(const Heir& heir) {
    Json mesh = meshes_[heir.mesh];
    const bool is_twin = is_seated_[heir.mesh];
    is_seated_[heir.mesh] = true;
    if (is_twin) mesh.erase("primitives");
    rename(mesh, heir, true);
    const bool keeps_skin = heir.is_skinned || has_joints(mesh);
    const size_t number = append(document_, "meshes", std::move(mesh));
    for (const size_t user : users_[heir.mesh]) {
      Json node = nodes_[user];
      node["mesh"] = number;
      if (!keeps_skin) node.erase("skin");
      rename(node, heir, user == users_[heir.mesh].front());
      if (!is_twin) {
        document_["nodes"][user] = std::move(node);
        continue;
      }
      for (const char* key : {"children", "camera"}) node.erase(key);
      drop_extension(node, "KHR_lights_punctual");
      twins_[user].push_back(append(document_, "nodes", std::move(node)));
    }
  }

  void finish() && {
    for (size_t mesh = 0; mesh < meshes_.size(); ++mesh) {
      if (!is_seated_[mesh] && !list(meshes_[mesh], "primitives").empty()) seat({.mesh = mesh});
    }
    for (Json& node : items_of(document_, "nodes")) add_twins_to(node, "children", twins_);
    for (Json& scene : items_of(document_, "scenes")) add_twins_to(scene, "nodes", twins_);
    for (Json& animation : items_of(document_, "animations")) share_channels(animation, twins_);
    drop_idle_channels(document_["animations"], list(document_, "nodes"));
  }

 private:
  Json& document_;
  Json meshes_, nodes_;  // As the source has them.
  std::vector<std::vector<size_t>> users_;
  std::vector<bool> is_seated_;
  Twins twins_;
};

}  // namespace

void seat_heirs(Json& document, std::span<const Heir> heirs) {
  Seater seater(document);
  for (const Heir& heir : heirs) seater.seat(heir);
  std::move(seater).finish();
}

void clear_scenes(Json& document) {
  const size_t chosen = whole_at(document, "scene", 0);
  Json scene = chosen < list(document, "scenes").size() ? document["scenes"][chosen] : Json::object();
  for (const char* key : {"nodes", "extensions"}) scene.erase(key);
  for (const char* key : {"nodes", "meshes", "skins", "animations", "cameras"}) document.erase(key);
  drop_extension(document, "KHR_lights_punctual");
  document.update({{"scene", 0}, {"scenes", Json::array({std::move(scene)})}});
}

void choose_scene(Json& document) {
  const size_t chosen = whole_at(document, "scene", 0);
  document["scene"] = chosen;
  if (chosen < list(document, "scenes").size()) return;
  const Json& nodes = list(document, "nodes");
  std::vector<bool> is_child(nodes.size());
  for (const Json& node : nodes) {
    for (const Json& child : list(node, "children")) is_child[whole(child, "children")] = true;
  }
  Json scene = Json::object();
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (!is_child[node]) scene["nodes"].push_back(node);
  }
  document["scene"] = append(document, "scenes", std::move(scene));
}

}  // namespace lodchain::gltf
