#pragma once

#include <memory>

#include "lodchain/measure/palette.hpp"

namespace lodchain {

// The sphere that the camera shows.
struct Frame {
  Vec3d centre;
  double radius;
};

// Round all that is drawn, at rest or in a pose.
Frame frame_of(const Model& model, const Pose* pose = nullptr);

// What a source and its levels are drawn with, and where.
struct Stage {
  const Model& model;
  const Palette& palette;
  const Pose* pose = nullptr;
  Frame frame = frame_of(model, pose);
};

// One instance of one part.
struct Piece {
  const Mesh* mesh;
  const Paint* paint;
  size_t first_triangle;
  bool is_mirrored;           // Its triangles' last two corners change places, which keeps its outside out.
  std::vector<Vec3> normals;  // The mesh's, turned as it is.
};

// Every triangle that a shape draws, in the frame's unit sphere, laid out for vector code. The shape must outlive it.
class Scene {
 public:
  Scene(const Stage& stage, const Shape& shape);

  const Palette& palette() const { return palette_; }
  // Solid triangles come first, and then those with holes. Triangles of no area pad each kind to `most_lanes`.
  size_t size() const { return size_; }
  size_t solid_size() const { return solid_size_; }
  // One coordinate (0 to 2) of one corner (0 to 2) of every triangle.
  const float* corners(size_t corner, size_t axis) const { return &columns_[(3 * corner + axis) * stride_]; }
  // The same of each triangle's unit normal.
  const float* normals(size_t axis) const { return corners(3, axis); }
  Vec3 corner(size_t triangle, size_t corner) const {
    return {corners(corner, 0)[triangle], corners(corner, 1)[triangle], corners(corner, 2)[triangle]};
  }
  Vec3 normal(size_t triangle) const { return corner(triangle, 3); }
  const Piece& piece_of(size_t triangle) const;

 private:
  void add_parts(const Stage& stage, const Shape& shape, bool with_holes);
  void add_triangles(const Piece& piece, std::span<const Vec3> points);
  void set_triangle(size_t triangle, Vec3 a, Vec3 b, Vec3 c);

  const Palette& palette_;
  size_t size_ = 0, solid_size_ = 0;
  size_t stride_ = 0;
  std::unique_ptr<float[]> columns_;
  std::vector<Piece> pieces_;
};

}  // namespace lodchain
