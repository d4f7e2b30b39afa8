// The file's nodes as its author saw them: each of Assimp's chains of pivot nodes is one node again.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <assimp/scene.h>

namespace fbx_to_glb {

constexpr size_t none = ~size_t{0};

struct Placement {
  aiVector3D translation;
  aiQuaternion rotation;
  aiVector3D scale{1, 1, 1};

  static Placement of(const aiMatrix4x4& matrix);
  // Exact unless `inner` turns under an uneven scale, which FBX's order of pivots rules out.
  Placement operator*(const Placement& inner) const;
  aiMatrix4x4 matrix() const;
};

struct Node {
  std::string name;
  size_t parent = none;  // Comes before its children.
  bool is_bone = false;
  const aiNode* source = nullptr;     // Holds the meshes. Null for a node that the file does not have.
  std::vector<const aiNode*> pivots;  // Outermost first.
  Placement frame;                    // For a top node, from the file's axes and unit to glTF's.
  Placement rest;                     // `frame`, `pivots` and `source` together.
  aiMatrix4x4 world;
  aiMatrix4x4 geometric;  // Moves the node's meshes but not its children.
};

struct Tree {
  std::vector<Node> nodes;
  std::map<std::string, size_t, std::less<>> by_tagged_name;  // Of sources and pivots.
  double units_per_metre = 100;

  explicit Tree(const aiScene& scene);
  size_t top_of(size_t node) const;
};

}  // namespace fbx_to_glb
