#pragma once

#include <map>
#include <optional>

#include <assimp/scene.h>

#include "fbx_to_glb/glb.hpp"
#include "lodchain/model.hpp"

namespace fbx_to_glb {

// Writes materials, and their images, as meshes come to need them.
class Materials {
 public:
  Materials(Glb& glb, const aiScene& scene) : glb_(glb), scene_(scene) {}

  // Absent where the file gives the mesh no material.
  std::optional<size_t> of(const aiMesh& mesh);

 private:
  Json describe(const aiMaterial& material, unsigned uv_sets);
  // Of the first of `types` that the material has. Null without a texture that a mesh with `uv_sets` can show.
  Json texture(const aiMaterial& material, std::initializer_list<aiTextureType> types, unsigned uv_sets,
               const std::string& mask = {});
  // glTF has no opacity map, so that becomes the image's alpha. Either name may be empty.
  std::optional<size_t> image(const std::string& name, const std::string& mask_name);
  lodchain::Image read(const std::string& name) const;

  Glb& glb_;
  const aiScene& scene_;
  std::map<std::pair<unsigned, unsigned>, size_t> by_source_;
  std::map<Json, size_t> by_content_;
  std::map<size_t, size_t> textures_;  // By image.
  std::map<std::pair<std::string, std::string>, std::optional<size_t>> images_;
};

}  // namespace fbx_to_glb
