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

Vec3 unit(Vec3d v) {
  return length(v) > 0 ? (v * (1 / length(v))).as<float>() : Vec3{};
}

std::vector<Corner> corners_of(const Mesh& mesh, float crease_cosine) {
  std::vector<Vec3d> areas;
  std::vector<Vec3> facings;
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

MorphNormals::MorphNormals(const Mesh& mesh) : mesh_(mesh), groups_(mesh.positions.size()) {
  const std::array streams{meshopt_Stream{mesh.positions.data(), sizeof(Vec3), sizeof(Vec3)},
                           meshopt_Stream{mesh.normals.data(), sizeof(Vec3), sizeof(Vec3)}};
  meshopt_generateVertexRemapMulti(groups_.data(), nullptr, groups_.size(), groups_.size(), streams.data(),
                                   streams.size());
  at_rest_ = facings({});
}

std::vector<Vec3> MorphNormals::facings(std::span<const Vec3> moves) const {
  std::vector<Vec3d> sums(groups_.size());
  const auto at = [&](uint32_t v) { return (mesh_.positions[v] + (moves.empty() ? Vec3{} : moves[v])).as<double>(); };
  for (size_t i = 0; i < mesh_.indices.size(); i += 3) {
    const std::span corners(&mesh_.indices[i], 3);
    const Vec3d area = area_vector(at(corners[0]), at(corners[1]), at(corners[2]));
    for (const uint32_t vertex : corners) sums[groups_[vertex]] = sums[groups_[vertex]] + area;
  }
  std::vector<Vec3> units(sums.size());
  std::ranges::transform(sums, units.begin(), unit);
  return units;
}

std::vector<Vec3> MorphNormals::changes(std::span<const Vec3> moves) const {
  const std::vector<Vec3> moved = facings(moves);
  std::vector<Vec3> changes(groups_.size());
  for (size_t vertex = 0; vertex < changes.size(); ++vertex) {
    const Vec3 normal = mesh_.normals[vertex], before = at_rest_[groups_[vertex]], after = moved[groups_[vertex]];
    if (before == after || before == Vec3{} || after == Vec3{}) continue;
    // Two reflections make the shortest turn from one to the other.
    const auto mirrored = [](Vec3 v, Vec3 across) { return v - across * (2 * dot(v, across)); };
    changes[vertex] = mirrored(mirrored(normal, unit_or(before + after, {})), after) - normal;
  }
  return changes;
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
