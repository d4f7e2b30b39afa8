#include "fbx_to_glb/tree.hpp"

#include <array>
#include <cmath>
#include <span>

#include "fbx_to_glb/caller.hpp"
#include "fbx_to_glb/import.hpp"

namespace fbx_to_glb {

namespace {

constexpr std::string_view pivot_mark = "_$AssimpFbx$_";

template <typename T>
T setting(const aiScene& scene, const std::string& name, T value) {
  if (scene.mMetaData) scene.mMetaData->Get(name, value);
  return value;
}

// glTF has X to the right, Y up and Z to the front.
aiMatrix4x4 axes_of(const aiScene& scene) {
  aiMatrix4x4 axes;
  const std::array<std::string, 3> names{"CoordAxis", "UpAxis", "FrontAxis"};
  for (int32_t row = 0; row < 3; ++row) {
    const int32_t axis = setting(scene, names[row], row);
    const float sign = setting(scene, names[row] + "Sign", 1) < 0 ? -1 : 1;
    for (int32_t column = 0; column < 3; ++column) axes[row][column] = column == axis ? sign : 0;
  }
  if (axes.Determinant() == 0) throw corrupt("its up, front and side axes are not three different axes");
  return axes;
}

// `node` holds what the pivots above `source` have said of it so far.
void gather(Tree& tree, const aiNode& source, Node node) {
  const std::string_view name = source.mName.C_Str();
  const size_t mark = name.find(pivot_mark);
  if (mark == std::string_view::npos) {
    node.name = without_tag(name);
    node.is_bone = is_tagged_as_bone(name);
    node.source = &source;
    node.rest = node.rest * Placement::of(source.mTransformation);
    node.world = (node.parent == none ? aiMatrix4x4() : tree.nodes[node.parent].world) * node.rest.matrix();
    if (!std::isfinite(node.world.Determinant())) throw corrupt("the place of " + node.name + " is not finite");
    const size_t index = tree.nodes.size();
    tree.by_tagged_name.emplace(name, index);
    for (const aiNode* pivot : node.pivots) tree.by_tagged_name.emplace(pivot->mName.C_Str(), index);
    tree.nodes.push_back(std::move(node));
    node = {.parent = index};
  } else if (!name.substr(mark + pivot_mark.size()).starts_with("Geometric")) {
    node.pivots.push_back(&source);
    node.rest = node.rest * Placement::of(source.mTransformation);
  } else if (!name.ends_with("Inverse")) {
    node.geometric *= source.mTransformation;
  }
  for (const aiNode* child : std::span(source.mChildren, source.mNumChildren)) gather(tree, *child, node);
}

}  // namespace

Placement Placement::of(const aiMatrix4x4& matrix) {
  Placement placement;
  matrix.Decompose(placement.scale, placement.rotation, placement.translation);
  placement.rotation.Normalize();
  return placement;
}

// Assimp's constructor for this scales after it turns.
aiMatrix4x4 Placement::matrix() const {
  aiMatrix4x4 scaling;
  return aiMatrix4x4(aiVector3D(1), rotation, translation) * aiMatrix4x4::Scaling(scale, scaling);
}

Placement Placement::operator*(const Placement& inner) const {
  return {matrix() * inner.translation, (rotation * inner.rotation).Normalize(), aiVector3D(scale).SymMul(inner.scale)};
}

Tree::Tree(const aiScene& scene) {
  const double centimetres = setting(scene, "UnitScaleFactor", double{setting(scene, "UnitScaleFactor", 1.0F)});
  if (!std::isnormal(centimetres) || centimetres < 0) throw corrupt("its unit is not a length");
  units_per_metre = 100 / centimetres;
  Placement frame = Placement::of(axes_of(scene));
  frame.scale *= static_cast<float>(centimetres / 100);
  for (const aiNode* top : std::span(scene.mRootNode->mChildren, scene.mRootNode->mNumChildren)) {
    gather(*this, *top, {.frame = frame, .rest = frame});
  }
}

size_t Tree::top_of(size_t node) const {
  while (nodes[node].parent != none) node = nodes[node].parent;
  return node;
}

}  // namespace fbx_to_glb
