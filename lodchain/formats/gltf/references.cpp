#include "lodchain/formats/gltf/references.hpp"

#include <charconv>

#include <fmt/core.h>

namespace lodchain::gltf {

namespace {

// A null pointer stands for none.
using References = std::vector<Json*>;

void keep_referenced(Json& owner, const char* name, References references) {
  std::erase(references, nullptr);
  const std::span<Json> items = items_of(owner, name);
  std::vector<size_t> numbers(items.size());
  for (const Json* reference : references) {
    const size_t index = whole(*reference, name);
    if (index >= items.size()) fail(fmt::format("it refers to {}[{}], and has only {}", name, index, items.size()));
    numbers[index] = 1;
  }
  Json kept = Json::array();
  for (size_t i = 0; i < items.size(); ++i) {
    if (std::exchange(numbers[i], kept.size()) != 0) kept.push_back(std::move(items[i]));
  }
  for (Json* reference : references) *reference = numbers[whole(*reference, name)];
  owner[name] = std::move(kept);
}

void add_values(Json* object, References& references) {
  if (object == nullptr || !object->is_object()) return;
  for (Json& value : *object) references.push_back(&value);
}

void add_members(std::span<Json> owners, std::string_view key, References& references) {
  for (Json& owner : owners) references.push_back(find_member(owner, key));
}

References accessor_references(Json& document) {
  References references;
  add_members(items_of(document, "skins"), "inverseBindMatrices", references);
  for (Json& animation : items_of(document, "animations")) {
    for (const char* key : {"input", "output"}) add_members(items_of(animation, "samplers"), key, references);
  }
  for (Json& node : items_of(document, "nodes")) {
    Json* copies = find_extension(node, "EXT_mesh_gpu_instancing");
    if (copies != nullptr) add_values(find_member(*copies, "attributes"), references);
  }
  for (Json& mesh : items_of(document, "meshes")) {
    for (Json& primitive : items_of(mesh, "primitives")) {
      references.push_back(find_member(primitive, "indices"));
      add_values(find_member(primitive, "attributes"), references);
      for (Json& target : items_of(primitive, "targets")) add_values(&target, references);
    }
  }
  return references;
}

References view_references(Json& document) {
  References references;
  const auto add = [&](Json* owner) { references.push_back(owner ? find_member(*owner, "bufferView") : nullptr); };
  for (Json& image : items_of(document, "images")) add(&image);
  for (Json& accessor : items_of(document, "accessors")) {
    add(&accessor);
    Json* sparse = find_member(accessor, "sparse");
    for (const char* key : {"indices", "values"}) add(sparse ? find_member(*sparse, key) : nullptr);
  }
  for (Json& mesh : items_of(document, "meshes")) {
    for (Json& primitive : items_of(mesh, "primitives")) add(find_extension(primitive, draco_extension));
  }
  return references;
}

void drop_everywhere(Json& value, const std::string& name) {
  drop_extension(value, name);
  for (auto inner = value.begin(); inner != value.end(); ++inner) {
    if (inner->is_structured() && !(value.is_object() && inner.key() == "extras")) drop_everywhere(*inner, name);
  }
}

void drop_unknown_extensions(Json& document) {
  constexpr std::array known{"KHR_lights_punctual", "KHR_materials_variants", "KHR_xmp_json_ld", "KHR_xmp"};
  const Json extensions = member(document, "extensions");
  for (const auto& [name, content] : extensions.items()) {
    if (std::ranges::count(known, name) != 0) continue;
    drop_everywhere(document, name);
    undeclare(document, name);
  }
}

}  // namespace

Json* find_member(Json& object, std::string_view key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

Json* find_extension(Json& object, std::string_view name) {
  Json* extensions = find_member(object, "extensions");
  return extensions == nullptr ? nullptr : find_member(*extensions, name);
}

std::span<Json> items_of(Json& object, std::string_view key) {
  if (list(object, key).is_null()) return {};
  return find_member(object, key)->get_ref<Json::array_t&>();
}

ChannelTarget target_of(const Json& channel) {
  const Json& target = member(channel, "target");
  if (target.contains("node")) return {whole_at(target, "node"), text_at(target, "path")};
  constexpr std::string_view start = "/nodes/";
  const std::string pointer = text_at(extension(target, "KHR_animation_pointer"), "pointer");
  const size_t slash = pointer.find('/', start.size());
  if (!pointer.starts_with(start) || slash == std::string::npos) return {std::nullopt, pointer};
  size_t node = 0;
  std::from_chars(&pointer[start.size()], &pointer[slash], node);
  return {node, pointer.substr(slash + 1)};
}

void drop_mesh(Json& node) {
  for (const char* key : {"mesh", "skin", "weights"}) node.erase(key);
  drop_extension(node, "EXT_mesh_gpu_instancing");
}

void drop_idle_channels(Json& animations, const Json& nodes) {
  const auto is_idle = [&](const Json& channel) {
    const auto [node, path] = target_of(channel);
    return node && path.starts_with("weights") && !(*node < nodes.size() && nodes[*node].contains("mesh"));
  };
  Json kept = Json::array();
  for (Json& animation : animations) {
    if (list(animation, "channels").empty()) continue;
    std::erase_if(animation["channels"].get_ref<Json::array_t&>(), is_idle);
    References samplers;
    add_members(items_of(animation, "channels"), "sampler", samplers);
    keep_referenced(animation, "samplers", samplers);
    if (!samplers.empty()) kept.push_back(std::move(animation));
  }
  animations = std::move(kept);
}

void drop_unused_data(Json& document) {
  drop_unknown_extensions(document);
  References skins;
  add_members(items_of(document, "nodes"), "skin", skins);
  keep_referenced(document, "skins", skins);
  keep_referenced(document, "accessors", accessor_references(document));
  keep_referenced(document, "bufferViews", view_references(document));
}

}  // namespace lodchain::gltf
