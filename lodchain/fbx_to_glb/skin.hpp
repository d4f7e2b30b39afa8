#pragma once

#include "lodchain/fbx_to_glb/geometry.hpp"
#include "lodchain/fbx_to_glb/tree.hpp"

namespace lodchain::fbx_to_glb {

struct Influence {
  float weight = 0;
  uint16_t joint = 0;
};

// Every bone of the skeletons that a node's mesh hangs on, as glTF lists them. Empty if the mesh has no weights.
struct Skin {
  std::vector<size_t> joints;  // In Tree::nodes.
  std::vector<Transform> inverse_binds;
  // For each point of a face: strongest first, adding up to 1.
  std::vector<std::vector<Influence>> influences;

  // glTF has no vertices that no bone moves, so for those it adds a joint to the tree.
  std::vector<std::string> notes;

  Skin(Tree& tree, size_t node, const Geometry& geometry);
};

// The first bone of the unbroken line of bones that ends in `node`.
size_t first_bone(const Tree& tree, size_t node);

}  // namespace lodchain::fbx_to_glb
