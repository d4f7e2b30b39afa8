#pragma once

#include <span>

#include "fbx_to_glb/tree.hpp"

namespace fbx_to_glb {

// Every bone of the skeletons that a node's meshes hang on, as glTF lists them.
struct Skin {
  std::vector<size_t> joints;  // In Tree::nodes.
  std::vector<aiMatrix4x4> inverse_binds;
  std::map<std::string, uint16_t, std::less<>> joint_named;  // By tagged name.

  // Has no joints if the meshes have no weights.
  Skin(const Tree& tree, std::span<const aiMesh* const> meshes);

  // A joint for the vertices of `node` that no bone moves, since glTF has no such vertices. Adds a node, once.
  uint16_t still_joint(Tree& tree, size_t node);
};

// The first bone of the unbroken line of bones that ends in `node`.
size_t first_bone(const Tree& tree, size_t node);

}  // namespace fbx_to_glb
