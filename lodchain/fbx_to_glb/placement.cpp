#include "lodchain/fbx_to_glb/placement.hpp"

#include <numbers>

namespace lodchain::fbx_to_glb {

namespace {

// `order` begins with the axis that it turns about first.
Transform euler_rotation(Vec3d degrees, std::string_view order = "XYZ") {
  Transform rotation;
  for (const char axis : order) {
    const double angle = (axis == 'X' ? degrees.x : axis == 'Y' ? degrees.y : degrees.z) * std::numbers::pi / 180;
    const double c = std::cos(angle), s = std::sin(angle);
    if (axis == 'X') rotation = Transform{.y{0, c, s}, .z{0, -s, c}} * rotation;
    if (axis == 'Y') rotation = Transform{.x{c, 0, -s}, .z{s, 0, c}} * rotation;
    if (axis == 'Z') rotation = Transform{.x{c, s, 0}, .y{-s, c, 0}} * rotation;
  }
  return rotation;
}

}  // namespace

Placement::Placement(const Object& model)
    : model_(&model),
      translation_(model.vector("Lcl Translation")),
      angles_(model.vector("Lcl Rotation")),
      scale_(model.vector("Lcl Scaling", {1, 1, 1})),
      scale_pivot_(model.vector("ScalingPivot")) {
  const Vec3d rotation_pivot = model.vector("RotationPivot");
  before_rotation_ = model.vector("RotationOffset") + rotation_pivot;
  before_scale_ = model.vector("ScalingOffset") + scale_pivot_ - rotation_pivot;
  if (model.number("RotationActive", 1) == 0 || model.number("RotationSpaceForLimitOnly", 0) != 0) return;
  pre_rotation_ = euler_rotation(model.vector("PreRotation"));
  undo_post_rotation_ = euler_rotation(model.vector("PostRotation")).inverse();
  constexpr std::array orders{"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"};
  const double order = model.number("RotationOrder", 0);
  if (order >= 0 && order < orders.size()) order_ = orders[static_cast<size_t>(order)];
}

NodeState Placement::at(const Take& take, double time) const {
  const Vec3d scale = scale_at(take, time), angles = take.value(*model_, "Lcl Rotation", angles_, time);
  const Transform rotation = pre_rotation_ * euler_rotation(angles, order_) * undo_post_rotation_;
  const Vec3d shift = (rotation * Transform{.offset = before_scale_ - product(scale, scale_pivot_)}).offset;
  return {take.value(*model_, "Lcl Translation", translation_, time) + before_rotation_ + shift, scale,
          NodeState::of(rotation).rotation};
}

void Placement::add_key_times(const Take& take, std::vector<double>& times) const {
  take.add_key_times(*model_, "Lcl Translation", times);
  take.add_key_times(*model_, "Lcl Rotation", times);
  add_scale_key_times(take, times);
}

void Placement::add_scale_key_times(const Take& take, std::vector<double>& times) const {
  take.add_key_times(*model_, "Lcl Scaling", times);
}

// The model's rotation order does not apply here.
Transform geometric_transform(const Object& model) {
  const Transform turn = euler_rotation(model.vector("GeometricRotation"));
  const Vec3d scale = model.vector("GeometricScaling", {1, 1, 1});
  return {turn.x * scale.x, turn.y * scale.y, turn.z * scale.z, model.vector("GeometricTranslation")};
}

}  // namespace lodchain::fbx_to_glb
