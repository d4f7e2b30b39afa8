#include "fbx_to_glb/glb.hpp"

#include <cmath>

#include "fbx_to_glb/caller.hpp"

namespace fbx_to_glb {

namespace {

constexpr int unsigned_short = 5123, unsigned_int = 5125, single_float = 5126;

void pad(std::string& bytes, char filler) {
  bytes.append(-bytes.size() % 4, filler);
}

void append_size(std::string& bytes, size_t size) {
  if (size > UINT32_MAX) throw MeshError("the model is over GLB's limit of 4 GiB; split it");
  const uint32_t word = size;
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

}  // namespace

size_t Glb::add(const char* list, Json item) {
  document[list].push_back(std::move(item));
  return document[list].size() - 1;
}

size_t Glb::add_view(std::string_view bytes, Use use) {
  Json view = {{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", bytes.size()}};
  if (use != Use::other) view["target"] = static_cast<int>(use);
  buffer_ += bytes;
  pad(buffer_, '\0');
  return add("bufferViews", std::move(view));
}

template <typename T>
Json Glb::accessor_for(std::span<const T> numbers, int component_type, size_t width, Use use) {
  Json accessor;
  accessor["bufferView"] = add_view({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()}, use);
  accessor["componentType"] = component_type;
  accessor["count"] = numbers.size() / width;
  accessor["type"] = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : "VEC" + std::to_string(width);
  return accessor;
}

size_t Glb::add_accessor(std::span<const float> numbers, size_t width, Use use) {
  std::vector<float> low(width, INFINITY), high(width, -INFINITY);
  for (size_t start = 0; start < numbers.size(); start += width) {
    for (size_t i = 0; i < width; ++i) {
      if (!std::isfinite(numbers[start + i])) throw corrupt("it holds a number that is not finite");
      low[i] = std::min(low[i], numbers[start + i]);
      high[i] = std::max(high[i], numbers[start + i]);
    }
  }
  Json accessor = accessor_for(numbers, single_float, width, use);
  // Positions and key times must state their bounds.
  if (width == 1 || (width == 3 && use == Use::vertices)) {
    accessor["min"] = low;
    accessor["max"] = high;
  }
  return add("accessors", std::move(accessor));
}

size_t Glb::add_joints(std::span<const uint16_t> joints) {
  return add("accessors", accessor_for(joints, unsigned_short, 4, Use::vertices));
}

size_t Glb::add_indices(std::span<const uint32_t> indices) {
  return add("accessors", accessor_for(indices, unsigned_int, 1, Use::indices));
}

std::string Glb::finish() {
  add("buffers", {{"byteLength", buffer_.size()}});
  std::string text = document.dump(-1, ' ', false, Json::error_handler_t::replace);
  pad(text, ' ');
  std::string file = "glTF";
  append_size(file, 2);
  append_size(file, 28 + text.size() + buffer_.size());
  append_size(file, text.size());
  file.append("JSON").append(text);
  append_size(file, buffer_.size());
  file.append("BIN\0", 4).append(buffer_);
  return file;
}

}  // namespace fbx_to_glb
