#pragma once

#include "lodchain/measure/scene.hpp"

namespace lodchain {

// A scene's triangles in a tree of boxes, to find the one nearest a point. Distances are in the frame's radii.
class Surface {
 public:
  using Triangle = std::array<Vec3, 3>;

  explicit Surface(const Scene& scene);
  // How far any point of this surface is from the other: at most 1%, or 0.0005, under the true figure.
  float greatest_distance_to(const Surface& other) const;

 private:
  struct Node {
    Vec3 low, high;
  };
  struct Nearest {
    float distance;
    size_t triangle;
  };

  void build(size_t node, size_t begin, size_t end);
  // Improves on `best`, but stops at any triangle within `enough`.
  void search(Vec3 point, float enough, size_t node, size_t begin, size_t end, Nearest& best) const;
  Nearest nearest(Vec3 point, float enough, size_t guess) const;
  void raise_to_farthest(const Triangle& triangle, float& greatest, size_t& guess) const;

  std::vector<Triangle> triangles_;
  std::vector<Node> nodes_;  // A heap from 1: each node's range of triangles is halved between its two children.
};

// The Hausdorff distance.
inline float distance_between(const Surface& first, const Surface& second) {
  return std::max(first.greatest_distance_to(second), second.greatest_distance_to(first));
}

}  // namespace lodchain
