// Where a model stands to its parent, by the formula in the FBX SDK's "Computing transformation matrices".
#pragma once

#include "lodchain/fbx_to_glb/curves.hpp"
#include "lodchain/formats/gltf/node_state.hpp"

namespace lodchain::fbx_to_glb {

using gltf::NodeState;

// Component by component.
inline Vec3d product(Vec3d a, Vec3d b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

class Placement {
 public:
  explicit Placement(const Object& model);

  // With its pivots and offsets folded in.
  NodeState at(const Take& take, double time) const;
  Vec3d scale_at(const Take& take, double time) const { return take.value(*model_, "Lcl Scaling", scale_, time); }
  void add_key_times(const Take& take, std::vector<double>& times) const;
  void add_scale_key_times(const Take& take, std::vector<double>& times) const;

 private:
  const Object* model_;
  Vec3d translation_, angles_, scale_;
  Vec3d before_rotation_, before_scale_, scale_pivot_;
  Transform pre_rotation_, undo_post_rotation_;
  std::string_view order_ = "XYZ";
};

// Moves a model's meshes but not its children.
Transform geometric_transform(const Object& model);

}  // namespace lodchain::fbx_to_glb
