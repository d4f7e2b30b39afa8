#pragma once

#include <vector>

#include "lodchain/geometry.hpp"

namespace lodchain::gltf {

using Quaternion = std::array<double, 4>;  // x, y, z, w

// No turn, for one that has no length.
Quaternion normalized(Quaternion rotation);

// What an animation can change about a node.
struct NodeState {
  Vec3d translation{0, 0, 0}, scale{1, 1, 1};
  Quaternion rotation{0, 0, 0, 1};
  std::vector<float> weights;

  Transform transform() const;
  // Drops any shear.
  static NodeState of(const Transform& transform);
};

}  // namespace lodchain::gltf
