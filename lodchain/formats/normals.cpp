#include "lodchain/formats/normals.hpp"

#include <numeric>
#include <span>

#include <meshoptimizer.h>

namespace lodchain {

namespace {

// Bounds the work at the hub of a huge fan.
constexpr size_t most_neighbours = 64;

struct Corner {
  uint32_t vertex;
  Vec3 normal;
};

std::vector<Corner> corners_of(const Mesh& mesh, float crease_cosine) {
  std::vector<Vec3d> areas;
  std::vector<Vec3> facings;
  const auto unit = [](Vec3d v) { return length(v) > 0 ? (v * (1 / length(v))).as<float>() : Vec3{}; };
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto at = [&](size_t k) { return mesh.positions[mesh.indices[i + k]].as<double>(); };
    facings.push_back(unit(areas.emplace_back(area_vector(at(0), at(1), at(2)))));
  }

  // The corners, sorted by where they lie.
  std::vector<uint32_t> place(mesh.positions.size()), starts(place.size() + 2), sorted(mesh.indices.size());
  meshopt_generatePositionRemap(place.data(), &mesh.positions[0].x, place.size(), sizeof(Vec3));
  for (const uint32_t vertex : mesh.indices) ++starts[place[vertex] + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (uint32_t i = 0; i < sorted.size(); ++i) sorted[starts[place[mesh.indices[i]] + 1]++] = i;

  std::vector<Corner> corners(sorted.size());
  for (size_t p = 0; p < place.size(); ++p) {
    for (size_t first = starts[p]; first < starts[p + 1]; first += most_neighbours) {
      const auto around = std::span(sorted).subspan(first, std::min(most_neighbours, starts[p + 1] - first));
      for (const uint32_t corner : around) {
        const Vec3 facing = facings[corner / 3];
        Vec3d sum{};
        for (const uint32_t other : around) {
          if (facing == Vec3{} || dot(facing, facings[other / 3]) >= crease_cosine) sum = sum + areas[other / 3];
        }
        corners[corner] = {mesh.indices[corner], unit_or(unit(sum), {0, 1, 0})};
      }
    }
  }
  return corners;
}

}  // namespace

void fill_missing_normals(Mesh& mesh) {
  if (std::ranges::find(mesh.normals, Vec3{}) == mesh.normals.end()) return;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto corner = [&](size_t k) { return mesh.positions[mesh.indices[i + k]]; };
    for (const uint32_t vertex : std::span(mesh.indices).subspan(i, 3)) {
      Vec3& normal = mesh.normals[vertex];
      if (normal == Vec3{}) normal = unit_or(area_vector(corner(0), corner(1), corner(2)), {});
    }
  }
  std::ranges::replace(mesh.normals, Vec3{}, Vec3{0, 1, 0});
}

Mesh with_normals(const Mesh& mesh, float crease_cosine) {
  if (mesh.indices.empty()) return {};
  const std::vector<Corner> corners = corners_of(mesh, crease_cosine);
  Mesh result;
  result.indices.resize(corners.size());
  meshopt_generateVertexRemap(result.indices.data(), nullptr, corners.size(), corners.data(), corners.size(),
                              sizeof(Corner));
  for (size_t i = 0; i < corners.size(); ++i) {
    if (result.indices[i] < result.positions.size()) continue;
    const auto [vertex, normal] = corners[i];
    result.positions.push_back(mesh.positions[vertex]);
    result.normals.push_back(normal);
    result.origins.push_back(mesh.origin_of(vertex));
    if (!mesh.uvs.empty()) result.uvs.push_back(mesh.uvs[vertex]);
    if (!mesh.colours.empty()) result.colours.push_back(mesh.colours[vertex]);
  }
  return result;
}

}  // namespace lodchain
