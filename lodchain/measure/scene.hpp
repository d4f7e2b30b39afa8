#pragma once

#include <memory>

#include "lodchain/model.hpp"

namespace lodchain {

// The sphere that the camera shows.
struct Frame {
  Vec3d centre;
  double radius;
};

Frame frame_of(const Model& model);

// Every triangle that a shape draws, in the frame's unit sphere, laid out for vector code. Triangles are numbered in
// the order of parts, then of a part's instances, then of its indices.
class Scene {
 public:
  Scene(const Model& model, const Shape& shape, const Frame& frame);

  // Padded with triangles of no area to a multiple of `most_lanes`.
  size_t size() const { return size_; }
  // One coordinate (0 to 2) of one corner (0 to 2) of every triangle.
  const float* corners(size_t corner, size_t axis) const { return &columns_[(3 * corner + axis) * stride_]; }
  // The same of each triangle's unit normal.
  const float* normals(size_t axis) const { return corners(3, axis); }

 private:
  void set_triangle(size_t triangle, Vec3 a, Vec3 b, Vec3 c);

  size_t size_ = 0;
  size_t stride_ = 0;
  std::unique_ptr<float[]> columns_;
};

}  // namespace lodchain
