// Which cubes of a grid belong to a solid.
#pragma once

#include <span>
#include <vector>

#include "lodchain/triangle_tree.hpp"

namespace lodchain::solid {

// Voxel (x, y, z) is the cube from that point to (x + 1, y + 1, z + 1).
class Voxels {
 public:
  // Between the triangles and the origin.
  static constexpr int margin = 3;

  // The solid has the voxels that the triangles touch, those that they enclose but for narrow gaps, and the few more
  // that make its surface a manifold. No triangle reaches beyond `far`.
  Voxels(std::span<const TriangleTree::Triangle> triangles, Vec3 far);

  // The squares between the solid and the outside, as the voxels whose lowest corners are theirs, counter-clockwise.
  std::vector<std::array<uint32_t, 4>> squares() const;

  size_t count() const { return states_.size(); }
  Vec3 corner_of(uint32_t voxel) const { return place_of(voxel).as<float>(); }

 private:
  enum State : uint8_t { empty, filled, outside };
  using Place = Vector3<uint32_t>;

  explicit Voxels(Place sides);
  Place place_of(uint32_t voxel) const { return {voxel % steps_[1], voxel % steps_[2] / steps_[1], voxel / steps_[2]}; }
  uint32_t voxel_at(Place place) const { return place.x + place.y * steps_[1] + place.z * steps_[2]; }

  void add(const TriangleTree::Triangle& triangle);
  void fill(uint32_t voxel);
  void plug_gaps();
  void make_well_composed();
  void flood();

  Place sides_;
  std::array<uint32_t, 3> steps_;  // From a voxel to the next, along each axis.
  std::vector<State> states_;
  std::vector<uint32_t> solids_;
};

}  // namespace lodchain::solid
