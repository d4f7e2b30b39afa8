// A GLB file in the making.
#pragma once
#include <span>
#include <string>
#include <string_view>

#include "lodchain/fbx_to_glb/convert.hpp"
#include "lodchain/formats/gltf/json.hpp"
#include "lodchain/formats/gltf/stream.hpp"

namespace lodchain::fbx_to_glb {

using gltf::Component;
using gltf::Json;

class Glb {
 public:
  // What a view is bound as.
  enum class Use { other = 0, vertices = 34962, indices = 34963 };

  Json document = {{"asset", {{"version", "2.0"}}}};

  Conversion conversion;  // What there is to tell beside the file.

  void note(std::string text) { conversion.notes.push_back(std::move(text)); }
  // Each returns the index of what it added.
  size_t add(const char* list, Json item);
  size_t add_view(std::string_view bytes, Use use = Use::other);
  // `width` numbers make an element. Throws MeshError for one that is not finite.
  size_t add_accessor(std::span<const float> numbers, size_t width, Use use = Use::other);
  size_t add_joints(std::span<const uint16_t> joints);
  size_t add_indices(std::span<const uint32_t> indices);

  // Gives a part of the document an extension, and declares that.
  void extend(Json& part, const char* extension, Json content);

  std::string finish();

 private:
  template <typename T>
  Json accessor_for(std::span<const T> numbers, Component component, size_t width, Use use);

  std::string buffer_;
};

}  // namespace lodchain::fbx_to_glb
