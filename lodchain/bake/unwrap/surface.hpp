#pragma once

#include "lodchain/bake/unwrap/plane.hpp"
#include "lodchain/edges.hpp"
#include "lodchain/model.hpp"

namespace lodchain::uv {

// A length times its density is in units of which the atlas will be about this many wide.
constexpr double nominal_side = 1024;
// The share of the atlas that the surface is expected to get.
constexpr double nominal_cover = 0.65;

// A triangle laid flat without stretch.
struct Face {
  std::array<Point, 3> gradients;  // Of each corner's barycentric coordinate.
  double area, density;
  Vec3 normal;  // 0 without an area.
};

// A mesh as the unwrapping sees it. An edge has the number of the corner where it starts.
struct Surface {
  Surface(std::span<const Vec3> vertices, std::span<const uint32_t> corners, std::span<const float> densities);

  Vec3d position(uint32_t corner) const { return positions[indices[corner]].as<double>() * scale; }
  double edge_length(uint32_t edge) const { return 2 * faces[edge / 3].area * length(gradient(previous(edge))); }
  Point gradient(uint32_t corner) const { return faces[corner / 3].gradients[corner % 3]; }
  static uint32_t previous(uint32_t corner) { return next_corner(next_corner(corner)); }

  std::span<const Vec3> positions;
  std::span<const uint32_t> indices;
  double scale = 1;
  std::vector<Face> faces;
  std::vector<uint32_t> twins;  // For each edge, the one that runs back along it, or `no_index`.
};

}  // namespace lodchain::uv
