#include "lodchain/fbx_to_glb/glb.hpp"

#include <cmath>

#include "lodchain/fbx_to_glb/records.hpp"
#include "lodchain/formats/gltf/container.hpp"

namespace lodchain::fbx_to_glb {

namespace gltf = gltf;

size_t Glb::add(const char* list, Json item) {
  document[list].push_back(std::move(item));
  return document[list].size() - 1;
}

size_t Glb::add_view(std::string_view bytes, Use use) {
  Json view = {{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", bytes.size()}};
  if (use != Use::other) view["target"] = static_cast<int>(use);
  buffer_.append(bytes).append(-bytes.size() % 4, '\0');
  return add("bufferViews", std::move(view));
}

template <typename T>
Json Glb::accessor_for(std::span<const T> numbers, Component component, size_t width, Use use) {
  Json accessor;
  accessor["bufferView"] = add_view({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()}, use);
  accessor["componentType"] = component;
  accessor["count"] = numbers.size() / width;
  accessor["type"] = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : "VEC" + std::to_string(width);
  return accessor;
}

size_t Glb::add_accessor(std::span<const float> numbers, size_t width, Use use) {
  if (!std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); })) {
    throw corrupt("it holds a number that is not finite");
  }
  Json accessor = accessor_for(numbers, Component::f32, width, use);
  // Positions and key times must state their bounds.
  if (width == 1 || (width == 3 && use == Use::vertices)) {
    const auto [low, high] = gltf::bounds_of(numbers, width);
    accessor["min"] = low;
    accessor["max"] = high;
  }
  return add("accessors", std::move(accessor));
}

size_t Glb::add_joints(std::span<const uint16_t> joints) {
  return add("accessors", accessor_for(joints, Component::u16, 4, Use::vertices));
}

size_t Glb::add_indices(std::span<const uint32_t> indices) {
  return add("accessors", accessor_for(indices, Component::u32, 1, Use::indices));
}

void Glb::extend(Json& part, const char* extension, Json content) {
  part["extensions"][extension] = std::move(content);
  gltf::declare(document, "extensionsUsed", extension);
}

std::string Glb::finish() {
  add("buffers", {{"byteLength", buffer_.size()}});
  const std::string text = gltf::text_of(document);
  return gltf::glb_file(std::array<std::string_view, 1>{text}, std::array<std::string_view, 1>{buffer_});
}

}  // namespace lodchain::fbx_to_glb
