// The surface of the voxels gives the topology, and each of its corners then goes to the nearest point of the
// triangles. The ways there never cross, so the two sides of a sheet stay apart if they stop a little short.
#include "lodchain/solid/wrap.hpp"

#include <tbb/parallel_for.h>

#include "lodchain/solid/half_edges.hpp"
#include "lodchain/solid/spacing.hpp"
#include "lodchain/solid/voxels.hpp"

namespace lodchain {

namespace {

using namespace solid;

// These keep it within a few hundred megabytes and a few seconds. An ordinary model at 200 cells is far from them.
constexpr size_t most_cells = 500, most_squares = 1'000'000;
constexpr double most_work = 4e6;

using Square = std::array<uint32_t, 4>;

// Numbers the corners that the squares use, and returns where they are.
std::vector<Vec3> number_corners(std::vector<Square>& squares, const Voxels& voxels) {
  std::vector<uint64_t> is_used(voxels.count() / 64 + 1);
  for (const Square& square : squares) {
    for (const uint32_t corner : square) is_used[corner / 64] |= 1ULL << corner % 64;
  }
  std::vector<Vec3> points;
  std::vector<uint32_t> before(is_used.size());
  for (size_t word = 0; word < is_used.size(); ++word) {
    before[word] = points.size();
    for (uint64_t bits = is_used[word]; bits != 0; bits &= bits - 1) {
      points.push_back(voxels.corner_of(64 * word + std::countr_zero(bits)));
    }
  }
  for (Square& square : squares) {
    for (uint32_t& corner : square) {
      corner = before[corner / 64] + std::popcount(is_used[corner / 64] & ((1ULL << corner % 64) - 1));
    }
  }
  return points;
}

// Where a corner lands, and the direction that it came from.
struct Landing {
  Vec3 point, normal;
};

std::vector<Landing> project(std::span<const Vec3> corners, std::span<const TriangleTree::Triangle> triangles) {
  const TriangleTree tree(triangles);
  std::vector<Landing> landings(corners.size());
  tbb::parallel_for(0UZ, corners.size(), [&](size_t i) {
    // Nearly every corner is of a voxel that a triangle touches.
    auto hit = tree.nearest(corners[i], 1.8F, any_triangle);
    if (!hit) hit = tree.nearest(corners[i], std::numeric_limits<float>::max(), any_triangle);
    const Vec3 point = hit ? point_of(triangles[hit.triangle], hit.u, hit.v) : corners[i];
    landings[i] = {point, unit_or(corners[i] - point, {})};
  });
  return landings;
}

// A staircase leaves slivers where it is pressed flat. Points slide towards the middle of their neighbours, but not
// those at an edge of the shape.
void relax(std::vector<Landing>& landings, std::span<const Square> squares) {
  struct Pull {
    Vec3 way{};
    float count = 0, agreement = 1;
  };
  std::vector<Pull> pulls(landings.size());
  for (const Square& square : squares) {
    for (size_t k = 0; k < 4; ++k) {
      const Landing &own = landings[square[k]], &next = landings[square[(k + 1) % 4]];
      Pull& pull = pulls[square[k]];
      pull = {pull.way + (next.point - own.point), pull.count + 1,
              std::min(pull.agreement, dot(own.normal, next.normal))};
    }
  }
  for (size_t i = 0; i < landings.size(); ++i) {
    auto& [point, normal] = landings[i];
    const Vec3 way = pulls[i].way * (0.7F / pulls[i].count);
    if (pulls[i].agreement > 0.9F) point = point + (way - normal * dot(way, normal));
  }
}

// Along the diagonal that leaves the triangles nearer to the tangent planes, which follows a crease.
std::vector<uint32_t> triangulate(std::span<const Square> squares, std::span<const Landing> landings) {
  std::vector<uint32_t> indices;
  indices.reserve(6 * squares.size());
  for (const Square& square : squares) {
    const auto cost_of = [&](size_t k) {
      const Landing &from = landings[square[k]], &to = landings[square[k + 2]];
      const Vec3 way = to.point - from.point;
      return std::abs(dot(way, from.normal)) + std::abs(dot(way, to.normal)) + 0.2F * dot(way, way);
    };
    const size_t first = cost_of(0) <= cost_of(1) ? 0 : 1;
    for (const size_t k : {0, 1, 2, 0, 2, 3}) indices.push_back(square[(first + k) % 4]);
  }
  return indices;
}

// From a model's space to that of voxels. The sides of its box run through their middles.
struct Grid {
  Grid(const Box& box, double cells)
      : cell(box.extent() / cells), origin(box.low - Vec3d{1, 1, 1} * ((Voxels::margin + 0.5) * cell)) {}

  Vec3 operator()(Vec3d point) const { return ((point - origin) * (1 / cell)).as<float>(); }

  std::vector<TriangleTree::Triangle> triangles_of(std::span<const Vec3> positions,
                                                   std::span<const uint32_t> indices) const {
    std::vector<TriangleTree::Triangle> triangles;
    triangles.reserve(indices.size() / 3);
    for (size_t i = 0; i < indices.size(); i += 3) {
      const auto at = [&](size_t k) { return (*this)(positions[indices[i + k]].as<double>()); };
      const TriangleTree::Triangle triangle{at(0), at(1), at(2)};
      if (area_vector(triangle) != Vec3{}) triangles.push_back(triangle);
    }
    return triangles;
  }

  double cell;
  Vec3d origin;
};

}  // namespace

Mesh wrap(std::span<const Vec3> positions, std::span<const uint32_t> indices, size_t cells) {
  Box box;
  for (const uint32_t vertex : indices) box.add(positions[vertex].as<double>());
  if (!(box.extent() > 0)) return {};
  cells = std::clamp<size_t>(cells, 1, most_cells);
  const Grid grid(box, cells);
  const std::vector<TriangleTree::Triangle> triangles = grid.triangles_of(positions, indices);
  if (triangles.empty()) return {};
  const double work = overlap_of(triangles) * cells * cells;
  if (work > most_work && cells > 1) return wrap(positions, indices, 0.9 * cells * std::sqrt(most_work / work));

  std::vector<Square> squares;
  Mesh mesh;
  {
    const Voxels voxels(triangles, grid(box.high));
    squares = voxels.squares();
    mesh.positions = number_corners(squares, voxels);
  }
  if (squares.size() > most_squares)
    return wrap(positions, indices, 0.9 * cells * std::sqrt(1.0 * most_squares / squares.size()));
  std::vector<Landing> landings = project(mesh.positions, triangles);
  relax(landings, squares);
  mesh.indices = triangulate(squares, landings);

  const Tolerances tolerances(std::array{box.low.as<float>(), box.high.as<float>()});
  const double short_by = std::max(4 * tolerances.gap, 0.05 * grid.cell);
  for (size_t i = 0; i < landings.size(); ++i) {
    const auto& [point, normal] = landings[i];
    mesh.positions[i] = (grid.origin + point.as<double>() * grid.cell + normal.as<double>() * short_by).as<float>();
  }
  spread(mesh.positions, mesh.indices, tolerances);
  return mesh;
}

}  // namespace lodchain
