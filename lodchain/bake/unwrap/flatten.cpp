#include "lodchain/bake/unwrap/flatten.hpp"

#include "lodchain/bake/unwrap/cholesky.hpp"

namespace lodchain::uv {

namespace {

constexpr int rounds = 2;
// One length at 0.55 or 1.8 of its own. A face of about `small_area` may have twice that, as it has few texels to lose.
constexpr double worst_stretch = 0.2, small_area = 8;
// A hundred times what rounding a UV to a float can take away.
constexpr double least_height = 0.008;

// The map of a face to the plane is `z * similar + conj(z) * mirrored`.
struct Jacobian {
  Point similar, mirrored;
};

Jacobian jacobian_of(const Surface& surface, const Chart& chart, size_t face) {
  const auto& gradients = surface.faces[chart.faces[face]].gradients;
  const Point origin = chart.point(3 * face), a = chart.point(3 * face + 1) - origin,
              b = chart.point(3 * face + 2) - origin;
  return {(a * conj(gradients[1]) + b * conj(gradients[2])) * 0.5, (a * gradients[1] + b * gradients[2]) * 0.5};
}

SkylineMatrix laplacian_of(const Surface& surface, const Chart& chart) {
  std::vector<uint32_t> firsts(chart.points.size(), no_index);
  for (size_t i = 0; i < chart.indices.size(); i += 3) {
    const uint32_t* corners = &chart.indices[i];
    const uint32_t least = std::min({corners[0], corners[1], corners[2]});
    for (size_t k = 0; k < 3; ++k) firsts[corners[k]] = std::min(firsts[corners[k]], least);
  }
  SkylineMatrix matrix(std::move(firsts));
  for (size_t i = 0; i < chart.faces.size(); ++i) {
    const Face& face = surface.faces[chart.faces[i]];
    for (size_t k = 0; k < 3; ++k) {
      const uint32_t from = chart.indices[3 * i + k], to = chart.indices[3 * i + (k + 1) % 3];
      matrix.at(from, from) += face.area * dot(face.gradients[k], face.gradients[k]);
      matrix.at(std::max(from, to), std::min(from, to)) +=
          face.area * dot(face.gradients[k], face.gradients[(k + 1) % 3]);
    }
  }
  matrix.at(0, 0) += 1;  // Holds one point at the origin.
  return matrix;
}

}  // namespace

std::vector<Point> turns_of(const Surface& surface, const Chart& chart) {
  std::vector<Point> turns(chart.faces.size());
  for (size_t face = 0; face < turns.size(); ++face) turns[face] = unit(jacobian_of(surface, chart, face).similar);
  return turns;
}

void flatten(const Surface& surface, Chart& chart, std::vector<Point> turns) {
  SkylineMatrix matrix = laplacian_of(surface, chart);
  matrix.factor();
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) turns = turns_of(surface, chart);
    std::ranges::fill(chart.points, 0);
    for (size_t i = 0; i < chart.faces.size(); ++i) {
      const Face& face = surface.faces[chart.faces[i]];
      for (size_t k = 0; k < 3; ++k) chart.points[chart.indices[3 * i + k]] += turns[i] * face.area * face.gradients[k];
    }
    matrix.solve(chart.points);
  }
}

// By the symmetric Dirichlet energy.
double stretch_of(const Surface& surface, const Chart& chart) {
  const double square_density = chart.density * chart.density;
  double sum = 0;
  for (size_t i = 0; i < chart.faces.size(); ++i) {
    const auto [similar, mirrored] = jacobian_of(surface, chart, i);
    const double area = surface.faces[chart.faces[i]].area, growth = dot(similar, similar) - dot(mirrored, mirrored);
    const double stretch = ((dot(similar, similar) + dot(mirrored, mirrored)) * (1 + 1 / (growth * growth)) - 2) / 4;
    const Point a = chart.point(3 * i + 1) - chart.point(3 * i), b = chart.point(3 * i + 2) - chart.point(3 * i);
    const double square_base = std::max({dot(a, a), dot(b, b), dot(a - b, a - b)});
    const bool is_sound = growth > 0 && stretch < worst_stretch * (1 + small_area / (area * square_density)) &&
                          cross(a, b) * cross(a, b) * square_density > least_height * least_height * square_base;
    if (!is_sound) return Rectangle::far;
    sum += stretch * area;
  }
  return sum / chart.area;
}

bool overlaps_itself(const Surface& surface, const Chart& chart, double gutter) {
  const double touching = least_height / 2 / chart.density, near = gutter / 2 / chart.density, apart = 4 * near;
  const auto is_too_near = [&](uint32_t corner, uint32_t edge) {
    const uint32_t end = next_corner(edge), vertex = chart.indices[corner];
    if (vertex == chart.indices[edge] || vertex == chart.indices[end]) return false;
    const Point way = chart.point(end) - chart.point(edge), to = chart.point(corner) - chart.point(edge);
    const double share = std::clamp(dot(to, way) / dot(way, way), 0.0, 1.0);
    const double square = dot(to - way * share, to - way * share);
    if (square > near * near) return false;
    const auto place = [&](uint32_t own) { return surface.position(chart.surface_corner(own)); };
    return square < touching * touching ||
           length(place(edge) * (1 - share) + place(end) * share - place(corner)) > apart;
  };
  const auto straddles = [&](uint32_t edge, uint32_t other) {
    const Point from = chart.point(edge), way = chart.point(next_corner(edge)) - from;
    const double a = cross(way, chart.point(other) - from), b = cross(way, chart.point(next_corner(other)) - from);
    // Edges along one line are on either side of it by rounding alone.
    return a * b < 0 && std::min(a * a, b * b) > 1e-18 * dot(way, way);
  };

  std::vector<std::pair<Rectangle, uint32_t>> edges(chart.border.size());
  for (size_t i = 0; i < edges.size(); ++i) {
    edges[i].second = chart.border[i];
    for (const size_t corner : {size_t{chart.border[i]}, next_corner(chart.border[i])}) {
      edges[i].first.add(chart.point(corner));
    }
  }
  std::ranges::sort(edges, {}, [](const auto& edge) { return edge.first.left; });
  for (size_t i = 0; i < edges.size(); ++i) {
    const auto& [box, a] = edges[i];
    for (size_t k = i + 1; k < edges.size() && edges[k].first.left <= box.right + near; ++k) {
      const auto& [other, b] = edges[k];
      if (other.bottom > box.top + near || other.top < box.bottom - near) continue;
      if (is_too_near(a, b) || is_too_near(b, a) || (straddles(a, b) && straddles(b, a))) return true;
    }
  }
  return false;
}

}  // namespace lodchain::uv
