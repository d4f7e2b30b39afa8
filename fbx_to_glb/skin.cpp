#include "fbx_to_glb/skin.hpp"

#include <cmath>
#include <set>

#include "fbx_to_glb/caller.hpp"
#include "fbx_to_glb/import.hpp"

namespace fbx_to_glb {

namespace {

aiMatrix4x4 inverse_or_identity(aiMatrix4x4 matrix) {
  return std::isnormal(matrix.Determinant()) ? matrix.Inverse() : aiMatrix4x4();
}

// By node. Empty unless some bone has weights.
std::map<size_t, aiMatrix4x4> stated_inverse_binds(const Tree& tree, std::span<const aiMesh* const> meshes) {
  std::map<size_t, aiMatrix4x4> stated;
  bool has_weights = false;
  for (const aiMesh* mesh : meshes) {
    for (const aiBone* bone : std::span(mesh->mBones, mesh->mNumBones)) {
      const auto node = tree.by_tagged_name.find(bone->mName.C_Str());
      if (node == tree.by_tagged_name.end()) {
        throw MeshError("the skin needs the bone " + std::string(without_tag(bone->mName.C_Str())) +
                        ", which is not in the scene; export the mesh with its whole skeleton");
      }
      stated.emplace(node->second, bone->mOffsetMatrix);
      has_weights |= bone->mNumWeights > 0;
    }
  }
  if (!has_weights) stated.clear();
  return stated;
}

}  // namespace

size_t first_bone(const Tree& tree, size_t node) {
  while (tree.nodes[node].parent != none && tree.nodes[tree.nodes[node].parent].is_bone) node = tree.nodes[node].parent;
  return node;
}

Skin::Skin(const Tree& tree, std::span<const aiMesh* const> meshes) {
  std::map<size_t, aiMatrix4x4> binds = stated_inverse_binds(tree, meshes);
  if (binds.empty()) return;
  const auto armature_of = [&](size_t bone) { return tree.nodes[first_bone(tree, bone)].parent; };
  std::set<size_t> armatures;
  for (const auto& [bone, bind] : binds) armatures.insert(armature_of(bone));
  const size_t first_stated = binds.begin()->first;
  for (size_t index = 0; index < tree.nodes.size(); ++index) {
    const Node& node = tree.nodes[index];
    if (!binds.contains(index)) {
      if (!node.is_bone || !armatures.contains(armature_of(index))) continue;
      // A bone that moves no vertex is bound where it now stands to one that does.
      const size_t known = binds.contains(node.parent) ? node.parent : first_stated;
      binds[index] = inverse_or_identity(node.world) * tree.nodes[known].world * binds[known];
    }
    if (joints.size() == UINT16_MAX) throw MeshError("a skin has over 65,534 bones; split the model");
    joint_named.emplace(node.source->mName.C_Str(), joints.size());
    joints.push_back(index);
    inverse_binds.push_back(binds[index]);
  }
}

uint16_t Skin::still_joint(Tree& tree, size_t node) {
  if (tree.nodes[joints.back()].source) {
    Node still{.name = tree.nodes[node].name + "_unweighted", .parent = tree.nodes[joints.front()].parent};
    if (still.parent != none) still.world = tree.nodes[still.parent].world;
    joints.push_back(tree.nodes.size());
    inverse_binds.push_back(inverse_or_identity(still.world) * tree.nodes[node].world);
    tree.nodes.push_back(std::move(still));
  }
  return joints.size() - 1;
}

}  // namespace fbx_to_glb
