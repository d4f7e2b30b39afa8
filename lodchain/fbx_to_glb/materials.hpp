#pragma once

#include "lodchain/fbx_to_glb/shading.hpp"
#include "lodchain/fbx_to_glb/textures.hpp"

namespace lodchain::fbx_to_glb {

// Writes materials, and their images, as meshes come to need them.
class Materials {
 public:
  using UvSets = std::vector<std::string_view>;  // A mesh's, by name.

  Materials(Glb& glb, const Document& document, const OpenTexture& open_texture)
      : glb_(glb), document_(document), textures_(glb, document, open_texture) {}

  size_t of(const Object& material, const UvSets& uv_sets);

 private:
  // The index of `item` in one of the document's lists, to which it is added if it is new.
  size_t index_in(const char* list, Json item);
  // glTF's reference to its `image`, laid on the mesh as `texture` is.
  Json use_of(size_t image, const Object& texture, const UvSets& uv_sets);
  Json describe(const Object& material, const UvSets& uv_sets);
  void add_maps(Json& described, const Shading& shading, const UvSets& uv_sets);

  Glb& glb_;
  const Document& document_;
  Textures textures_;
  std::map<std::pair<const Object*, UvSets>, size_t> by_source_;
  std::map<std::pair<std::string_view, Json>, size_t> by_content_;
};

}  // namespace lodchain::fbx_to_glb
