#pragma once

#include <span>

#include "lodchain/model.hpp"

namespace lodchain {

// What the cutter weighs beside position: one float of every vertex.
struct Attribute {
  float weight;
  float low, high;  // The source's range, which a moved vertex must not leave.
};

// Where each stream starts in a vertex's row; 0 for one that no part has. The position is first.
struct Layout {
  size_t normal = 0, uv = 0, colour = 0;
  std::vector<Attribute> attributes;

  size_t stride() const { return 3 + attributes.size(); }
};

struct Origin {
  uint32_t part, vertex;
};

// All parts of a model as one welded mesh, each where its first instance stands. Cutting them as one shares the
// triangles out by error, and keeps parts together where they meet.
struct Joined {
  Layout layout;
  std::vector<float> rows;
  std::vector<Origin> origins;
  // meshoptimizer's flags: set where UV islands or parts meet.
  std::vector<uint8_t> seams;
  // The corners of a triangle are of one part.
  std::vector<uint32_t> indices;

  size_t vertices() const { return origins.size(); }
  size_t triangles() const { return indices.size() / 3; }
  float* row(size_t vertex) { return &rows[vertex * layout.stride()]; }
  const float* row(size_t vertex) const { return &rows[vertex * layout.stride()]; }
  Vec3 position(size_t vertex) const { return {row(vertex)[0], row(vertex)[1], row(vertex)[2]}; }
  uint32_t part_of_triangle(size_t triangle) const { return origins[indices[3 * triangle]].part; }
  float area(size_t triangle) const;
  // Whether two vertices are of one part and have the same UV.
  bool same_island(size_t first, size_t second) const;
  // For each vertex, the first that has its position.
  std::vector<uint32_t> first_at_position() const;

  // Returns the copy's index. `from` has this layout.
  uint32_t copy_vertex(const Joined& from, size_t vertex);
  void drop_unused_vertices();
};

Joined join(const Model& model);
Shape split(const Joined& joined, const Model& model);

}  // namespace lodchain
