#include "lodchain/bake/unwrap/surface.hpp"

namespace lodchain::uv {

namespace {

// Added to every edge, so that every triangle has an area (Sharp and Crane's intrinsic mollification, from "A
// Laplacian for nonmanifold triangle meshes", 2020).
constexpr double mollifier = 0.05;
// No density is further from the mean than this factor.
constexpr double density_range = 32;

// Where an edge has more than two faces, they pair up in order.
std::vector<uint32_t> find_twins(std::span<const uint32_t> indices) {
  std::vector<std::pair<uint64_t, uint32_t>> edges;
  edges.reserve(indices.size());
  for (uint32_t edge = 0; edge < indices.size(); ++edge) {
    const uint64_t from = indices[edge], to = indices[next_corner(edge)], apex = indices[Surface::previous(edge)];
    if (from == to || to == apex || apex == from) continue;
    edges.emplace_back(std::min(from, to) << 33 | std::max(from, to) << 1 | (from < to ? 1 : 0), edge);
  }
  std::ranges::sort(edges);
  std::vector<uint32_t> twins(indices.size(), no_index);
  for (size_t first = 0, end = 0; first < edges.size(); first = end) {
    const uint64_t key = edges[first].first;
    while (end < edges.size() && edges[end].first == key) ++end;
    for (size_t i = first, back = end; i < end && back < edges.size() && edges[back].first == (key ^ 1); ++i, ++back) {
      twins[edges[i].second] = edges[back].second;
      twins[edges[back].second] = edges[i].second;
    }
  }
  return twins;
}

// `sides` start at each corner.
void lay_flat(Face& face, std::array<double, 3> sides) {
  const auto [a, b, c] = sides;
  face.area = std::sqrt((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c)) / 4;
  const Point apex((a * a + c * c - b * b) / (2 * a), 2 * face.area / a);
  face.gradients = {apex - a, -apex, a};
  for (Point& gradient : face.gradients) gradient = turned(gradient) / (2 * face.area);
}

}  // namespace

Surface::Surface(std::span<const Vec3> vertices, std::span<const uint32_t> corners, std::span<const float> densities)
    : positions(vertices), indices(corners), faces(corners.size() / 3), twins(find_twins(corners)) {
  std::vector<std::array<double, 3>> sides(faces.size());
  double area = 0, weighted = 0;
  for (uint32_t face = 0; face < faces.size(); ++face) {
    const Vec3d a = position(3 * face), b = position(3 * face + 1), c = position(3 * face + 2);
    const Vec3d normal = area_vector(a, b, c);
    if (length(normal) > 0) faces[face].normal = (normal * (1 / length(normal))).as<float>();
    sides[face] = {length(b - a), length(c - b), length(a - c)};
    // A sliver counts for its length, or a mesh of slivers would be scaled without bound.
    const double longest = std::ranges::max(sides[face]), own = std::max(length(normal) / 2, longest * longest / 4096);
    area += own;
    weighted += own * densities[face] * densities[face];
  }
  const double mean = weighted > 0 ? std::sqrt(weighted / area) : 1;
  if (area > 0) scale = nominal_side * std::sqrt(nominal_cover / area);
  for (uint32_t face = 0; face < faces.size(); ++face) {
    faces[face].density = std::clamp(densities[face] / mean, 1 / density_range, density_range);
    for (double& side : sides[face]) side = side * scale + mollifier / faces[face].density;
    lay_flat(faces[face], sides[face]);
  }
}

}  // namespace lodchain::uv
