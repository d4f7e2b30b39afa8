// New UVs: charts that are laid flat and packed into one square.
#pragma once

#include "lodchain/model.hpp"

namespace lodchain {

struct Atlas {
  std::vector<uint32_t> origins;  // For each vertex, the one that it is a copy of. No two charts share a vertex.
  std::vector<Vec2> uvs;          // From 0 to 1.
  std::vector<uint32_t> indices;  // The same triangles in the same order, with the same corner first.
  std::vector<uint32_t> charts;   // For each triangle.
};

// Only triangles that share two vertices can be neighbours in a chart, so a hard edge is a seam. `densities` has for
// each triangle how many texels it should get along a unit of length, beside the others; all are above 0. No two
// triangles overlap or wind differently, none is without area, and in an image of `side` by `side` texels each chart
// has a gutter of its own.
Atlas unwrap(std::span<const Vec3> positions, std::span<const uint32_t> indices, std::span<const float> densities,
             size_t side);

}  // namespace lodchain
