#include "lodchain/bake/atlas.hpp"

#include <map>
#include <numbers>
#include <random>
#include <set>

#include "lodchain/bake/tangents.hpp"
#include "lodchain/bake/unwrap/plane.hpp"
#include "lodchain/edges.hpp"
#include "tests/lodchain/helpers.hpp"

namespace lodchain {
namespace {

using uv::Point;

// An atlas, checked against all that `unwrap` promises.
class Unwrapped {
 public:
  Unwrapped(const Mesh& mesh, int side, std::vector<float> densities = {}) : side_(side) {
    densities.resize(mesh.triangles(), 1);
    atlas = unwrap(mesh.positions, mesh.indices, densities, side);
    charts = std::set(atlas.charts.begin(), atlas.charts.end()).size();
    std::vector<uint32_t> owners(atlas.uvs.size(), no_index);
    size_t wrong = 0;
    for (size_t i = 0; i < mesh.indices.size(); ++i) {
      const uint32_t vertex = atlas.indices[i], chart = atlas.charts[i / 3];
      const uint32_t owner = std::exchange(owners[vertex], chart);
      if (atlas.origins[vertex] != mesh.indices[i] || (owner != no_index && owner != chart) || !(area(i / 3) > 0))
        ++wrong;
      cover += area(i / 3) / 3 / side / side;
    }
    EXPECT_EQ(wrong, 0);
    EXPECT_GT(to_edge(), 0);
    check_texels();
  }

  Point at(size_t corner) const {
    const auto [u, v] = atlas.uvs[atlas.indices[corner]];
    return Point(u, v) * static_cast<double>(side_);
  }
  double area(size_t face) const {
    return uv::cross(at(3 * face + 1) - at(3 * face), at(3 * face + 2) - at(3 * face)) / 2;
  }

  double to_edge() const {
    double least = 1;
    for (const auto [u, v] : atlas.uvs) least = std::min<double>({least, u, v, 1 - u, 1 - v});
    return least * side_;
  }

  // The least distance between two charts, up to 8 texels.
  double gutter() const {
    std::map<std::pair<int, int>, std::vector<size_t>> cells;
    const auto cell_of = [](Point p) { return std::pair<int, int>(p.real() / 16, p.imag() / 16); };
    for (size_t corner = 0; corner < atlas.indices.size(); ++corner) cells[cell_of(at(corner))].push_back(corner);
    double least = 8;
    for (size_t edge = 0; edge < atlas.indices.size(); ++edge) {
      const Point from = at(edge), way = at(next_corner(edge)) - from;
      const uv::Rectangle box = uv::bounds_of(std::array{from, from + way});
      const auto [left, bottom] = cell_of({box.left - 8, box.bottom - 8});
      const auto [right, top] = cell_of({box.right + 8, box.top + 8});
      for (int x = left; x <= right; ++x) {
        for (auto cell = cells.lower_bound({x, bottom}), end = cells.upper_bound({x, top}); cell != end; ++cell) {
          for (const size_t corner : cell->second) {
            if (atlas.charts[corner / 3] == atlas.charts[edge / 3]) continue;
            const Point to = at(corner) - from;
            least = std::min(least, uv::length(to - way * std::clamp(uv::dot(to, way) / uv::dot(way, way), 0.0, 1.0)));
          }
        }
      }
    }
    return least;
  }

  Atlas atlas;
  size_t charts = 0, charts_with_texels = 0;
  double cover = 0;

 private:
  void check_texels() {
    std::vector<bool> is_taken(static_cast<size_t>(side_) * side_);
    std::set<uint32_t> seen;
    size_t twice = 0;
    for (size_t i = 0; i < atlas.indices.size(); i += 3) {
      const uv::Rectangle box = uv::bounds_of(std::array{at(i), at(i + 1), at(i + 2)});
      for (int y = box.bottom; y < box.top; ++y) {
        for (int x = box.left; x < box.right; ++x) {
          const auto is_left = [&](size_t k) {
            return uv::cross(at(next_corner(k)) - at(k), Point(x + 0.5, y + 0.5) - at(k)) > 0;
          };
          if (!is_left(i) || !is_left(i + 1) || !is_left(i + 2)) continue;
          if (is_taken[y * side_ + x]) ++twice;
          is_taken[y * side_ + x] = true;
          seen.insert(atlas.charts[i / 3]);
        }
      }
    }
    EXPECT_EQ(twice, 0);
    charts_with_texels = seen.size();
  }

  int side_;
};

// Loose triangles of all sizes and shapes, some without area.
Mesh shards(size_t count) {
  std::mt19937 random(5);
  const auto any = [&] { return static_cast<float>(random() % 1000) / 1000; };
  Mesh mesh;
  for (uint32_t i = 0; i < count; ++i) {
    const float size = i % 7 == 0 ? 0 : any() * any() * any(), height = i % 3 == 0 ? 0 : any() * size;
    mesh.positions.insert(mesh.positions.end(), {{0, 0, 0}, {size, 0, 0}, {any() * size, height, 0}});
    mesh.indices.insert(mesh.indices.end(), {3 * i, 3 * i + 1, 3 * i + 2});
  }
  return mesh;
}

TEST(Atlas, GivesASmoothMeshFewChartsAndMostOfTheSquare) {
  const Mesh mesh = test::torus(40);
  const Unwrapped result(mesh, 1024);
  EXPECT_LT(result.charts, 60);
  EXPECT_GT(result.cover, 0.65);
  EXPECT_GT(result.gutter(), 3.999);
  const double scale = 1024 * std::sqrt(result.cover / area_of({mesh}));
  double error = 0;
  for (size_t i = 0; i < mesh.indices.size(); ++i) {
    const double own = length(mesh.positions[mesh.indices[i]] - mesh.positions[mesh.indices[next_corner(i)]]);
    error += std::abs(uv::length(result.at(i) - result.at(next_corner(i))) / (own * scale) - 1);
  }
  EXPECT_LT(error / mesh.indices.size(), 0.1);
}

TEST(Atlas, GivesEveryShardATexelAndAGutter) {
  for (const int side : {1024, 1100}) {
    const Unwrapped result(shards(800), side);
    EXPECT_EQ(result.charts_with_texels, 800);
    EXPECT_GT(result.gutter(), 3.999);
    EXPECT_GT(result.to_edge(), 1.999);
  }
}

TEST(Atlas, FitsAnyCountOfChartsInAnyImage) {
  for (const int side : {16, 37, 128}) {
    for (const size_t count : {1, 2, 20, 130, 3000}) {
      const Unwrapped result(shards(count), side);
      if (2 * count <= static_cast<size_t>(side) * side) {
        EXPECT_EQ(result.charts_with_texels, count) << side;
      }
    }
  }
  EXPECT_TRUE(unwrap({}, {}, {}, 16).uvs.empty());
}

TEST(Atlas, TakesTanglesAtAnyScale) {
  std::mt19937 random(2);
  for (const float scale : {0.0F, 1e-30F, 1.0F, 1e30F}) {
    Mesh tangle = test::torus(20);
    for (Vec3& p : tangle.positions) p = Vec3{std::round(p.x * 4), std::round(p.y * 4), std::round(p.z * 4)} * scale;
    for (int i = 0; i < 900; ++i) tangle.indices.push_back(random() % 30);
    const Unwrapped result(tangle, 512);
    EXPECT_EQ(result.charts_with_texels, result.charts);
    EXPECT_GT(result.gutter(), 2.999);
  }
}

TEST(Atlas, DoesNotWindARampOverItself) {
  const Mesh ramp = test::grid_mesh(200, 4, [](float u, float v) {
    const float angle = 6 * std::numbers::pi_v<float> * u;
    return Vec3{(0.05F + v) * std::cos(angle), (0.05F + v) * std::sin(angle), u / 10};
  });
  EXPECT_GE(Unwrapped(ramp, 512).charts, 3);
}

TEST(Atlas, ScalesChartsByTheirDensity) {
  const Mesh sheet = test::grid_mesh(20, 20, [](float u, float v) { return Vec3{u, v, 0}; });
  std::vector<float> densities(800, 1);
  std::fill_n(densities.begin(), 200, 3);
  const Unwrapped result(sheet, 1024, densities);
  double dense = 0, plain = 0;
  for (size_t face = 0; face < 800; ++face) (face < 200 ? dense : plain) += result.area(face);
  EXPECT_NEAR(std::sqrt(3 * dense / plain), 3, 0.3);
}

TEST(Tangents, FollowUWithTheBitangentUpTheImage) {
  for (const float mirror : {1.0F, -1.0F}) {
    Mesh sheet = test::grid_mesh(2, 2, [](float u, float v) { return Vec3{u, v, 0}; });
    sheet.normals.assign(sheet.positions.size(),
                         unit_or(area_vector(sheet.positions[sheet.indices[0]], sheet.positions[sheet.indices[1]],
                                             sheet.positions[sheet.indices[2]]),
                                 {}));
    for (Vec2& uv : sheet.uvs) uv[0] *= mirror;
    for (const bool v_runs_down : {false, true}) {
      for (const auto [x, y, z, w] : mikk_tangents(sheet, v_runs_down)) {
        EXPECT_NEAR(x, mirror, 1e-6);
        EXPECT_NEAR(cross(sheet.normals[0], {x, y, z}).y * w, v_runs_down ? -1 : 1, 1e-6);
      }
    }
    sheet.uvs.assign(sheet.uvs.size(), {});
    for (const auto [x, y, z, w] : mikk_tangents(sheet, true)) EXPECT_NEAR(x * x + y * y, 1, 1e-6);
  }
}

}  // namespace
}  // namespace lodchain
