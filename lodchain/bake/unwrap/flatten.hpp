// Lays a chart flat, and tells whether the result will do.
#pragma once

#include "lodchain/bake/unwrap/surface.hpp"

namespace lodchain::uv {

struct Chart {
  std::vector<uint32_t> faces;
  std::vector<uint32_t> indices;  // In `points`, three for each of `faces`. Neighbours have near numbers.
  std::vector<Point> points;
  std::vector<uint32_t> border;  // In `indices`: the edges with a face on one side only.
  std::vector<Point> hull;
  double area = 0;  // On the surface.
  double density = 1;

  double texels() const { return area * density * density; }
  Point point(uint32_t corner) const { return points[indices[corner]]; }
  uint32_t surface_corner(uint32_t corner) const { return 3 * faces[corner / 3] + corner % 3; }
};

// How each face is turned in the plane.
std::vector<Point> turns_of(const Surface& surface, const Chart& chart);

// Sets the points so that each face is as near as can be to its true shape, starting from `turns` (Liu, Zhang, Xu,
// Gotsman and Gortler, "A local/global approach to mesh parameterization", 2008).
void flatten(const Surface& surface, Chart& chart, std::vector<Point> turns);

// The mean square of the strain: 0.01 where lengths are off by a tenth. Infinite if any one face is flipped, crushed
// or far out of shape.
double stretch_of(const Surface& surface, const Chart& chart);

// Whether the border crosses itself, or brings places within a gutter of each other that are far apart on the surface.
bool overlaps_itself(const Surface& surface, const Chart& chart, double gutter);

}  // namespace lodchain::uv
