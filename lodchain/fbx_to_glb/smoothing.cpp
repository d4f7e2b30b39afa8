#include "lodchain/fbx_to_glb/smoothing.hpp"

#include <numeric>
#include <utility>

namespace lodchain::fbx_to_glb {

namespace {

// For each corner, the next one around its face.
std::vector<uint32_t> next_corners(std::span<const uint32_t> face_of) {
  std::vector<uint32_t> next(face_of.size());
  for (uint32_t corner = 0, first = 0; corner < next.size(); ++corner) {
    const bool is_last = corner + 1 == next.size() || face_of[corner + 1] != face_of[corner];
    next[corner] = is_last ? std::exchange(first, corner + 1) : corner + 1;
  }
  return next;
}

// For the side that begins at each corner: its face's groups as bits, or whether its edge is soft. An edge is listed
// at only one of its sides. Empty if they do not fit.
std::vector<int64_t> marks_of(const Object& mesh, std::span<const uint32_t> face_of, std::string_view mapping) {
  const std::vector values = mesh["LayerElementSmoothing"]["Smoothing"].numbers<int64_t>();
  std::vector<int64_t> marks(face_of.size());
  if (mapping == "ByEdge") {
    const std::vector edges = mesh["Edges"].numbers<int32_t>();
    if (edges.empty() || values.size() < edges.size()) return {};
    for (size_t i = 0; i < edges.size(); ++i) {
      if (static_cast<size_t>(edges[i]) >= marks.size()) return {};
      marks[edges[i]] = values[i];
    }
    return marks;
  }
  for (size_t corner = 0; corner < marks.size(); ++corner) {
    const size_t face = mapping == "AllSame" ? 0 : face_of[corner];
    if (face >= values.size()) return {};
    marks[corner] = values[face];
  }
  return marks;
}

// For each corner, one that stands for all those that soft edges join it to.
std::vector<uint32_t> fans_of(std::span<const uint32_t> point_of, std::span<const uint32_t> next,
                              std::span<const int64_t> marks, bool is_by_edge) {
  constexpr size_t most_faces_at_an_edge = 8;  // Bounds the work.
  std::vector<uint32_t> fan(next.size());
  std::iota(fan.begin(), fan.end(), 0);
  const auto find = [&](uint32_t corner) {
    while (fan[corner] != corner) corner = fan[corner] = fan[fan[corner]];
    return corner;
  };
  std::vector<std::pair<uint64_t, uint32_t>> sides;
  for (uint32_t corner = 0; corner < next.size(); ++corner) {
    const auto [low, high] = std::minmax(point_of[corner], point_of[next[corner]]);
    sides.emplace_back(uint64_t{low} << 32 | high, corner);
  }
  std::ranges::sort(sides);
  for (size_t i = 0; i < sides.size(); ++i) {
    const size_t end = std::min(sides.size(), i + most_faces_at_an_edge);
    for (size_t k = i + 1; k < end && sides[k].first == sides[i].first; ++k) {
      const uint32_t a = sides[i].second, b = sides[k].second;
      const bool is_soft = is_by_edge ? marks[a] | marks[b] : marks[a] & marks[b];
      // Faces that run the same way along an edge face opposite ways.
      if (!is_soft || point_of[a] == point_of[b]) continue;
      fan[find(a)] = find(next[b]);
      fan[find(b)] = find(next[a]);
    }
  }
  for (uint32_t corner = 0; corner < fan.size(); ++corner) fan[corner] = find(corner);
  return fan;
}

}  // namespace

// Faces count by their angle at a corner, so that it does not matter how they are split into triangles.
std::optional<Layer> normals_from_smoothing(const Object& mesh, const Geometry& geometry,
                                            std::span<const uint32_t> face_of) {
  const std::string_view mapping = mesh["LayerElementSmoothing"]["MappingInformationType"].text();
  const std::vector<int64_t> marks = marks_of(mesh, face_of, mapping);
  if (marks.empty()) return {};
  const std::vector<uint32_t> next = next_corners(face_of);
  Layer layer{.width = 3,
              .numbers = std::vector<float>(3 * next.size() + 3),
              .chosen = fans_of(geometry.point_of, next, marks, mapping == "ByEdge")};
  const auto at = [&](uint32_t corner) { return geometry.points[geometry.point_of[corner]].as<double>(); };
  std::vector<Vec3d> areas(face_of.back() + 1);
  for (uint32_t corner = 0; corner < next.size(); ++corner) {
    areas[face_of[corner]] = areas[face_of[corner]] + cross(at(corner), at(next[corner]));
  }
  for (uint32_t last = 0; last < next.size(); ++last) {
    const uint32_t corner = next[last];
    const Vec3d area = areas[face_of[corner]], ahead = at(next[corner]) - at(corner), back = at(last) - at(corner);
    if (!std::isnormal(length(area))) continue;
    const Vec3 share = (area * (std::atan2(length(cross(ahead, back)), dot(ahead, back)) / length(area))).as<float>();
    float* sum = &layer.numbers[layer.width * layer.chosen[corner]];
    sum[0] += share.x;
    sum[1] += share.y;
    sum[2] += share.z;
  }
  return layer;
}

}  // namespace lodchain::fbx_to_glb
