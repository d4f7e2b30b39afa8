// Which cubes of a grid belong to a solid.
#pragma once

#include <span>
#include <vector>

#include "lodchain/triangle_tree.hpp"

namespace lodchain::solid {

// Voxel (x, y, z) is the cube from that point to (x + 1, y + 1, z + 1).
class Voxels {
 public:
  // Between the triangles and each side of the grid.
  static constexpr int margin = 2;

  // The solid has the voxels that the triangles touch, those that they enclose, and the few more that make its
  // surface a manifold.
  Voxels(std::span<const TriangleTree::Triangle> triangles, std::array<int, 3> sides);

  // The squares between the solid and the outside, as the voxels whose lowest corners are theirs, counter-clockwise.
  std::vector<std::array<uint32_t, 4>> squares() const;

  size_t count() const { return states_.size(); }
  Vec3 corner_of(uint32_t voxel) const {
    return Vector3<uint32_t>{voxel % steps_[1], voxel % steps_[2] / steps_[1], voxel / steps_[2]}.as<float>();
  }

 private:
  enum State : uint8_t { empty, filled, outside };

  void add(const TriangleTree::Triangle& triangle);
  void fill(uint32_t voxel);
  void make_well_composed();
  void flood();

  std::array<uint32_t, 3> steps_;  // From a voxel to the next, along each axis.
  std::vector<State> states_;
  std::vector<uint32_t> solids_;
};

}  // namespace lodchain::solid
