// Faults that simplifiers are known for.
#include <map>
#include <random>
#include <set>
#include <span>

#include <tbb/task_arena.h>

#include "tests/lodchain/cut_helpers.hpp"

namespace lodchain {
namespace {

using test::grid_mesh;
using test::torus;

Mesh dome(int cells) {
  return grid_mesh(cells, cells, [](float u, float v) {
    return Vec3{u, 0.15F * std::sin(3 * u) * std::sin(3 * v) + 0.01F * std::sin(17 * u + 11 * v), v};
  });
}

size_t doubled_faces(const Mesh& mesh) {
  std::set<std::set<std::array<float, 3>>> faces;
  for (size_t i = 0; i < mesh.triangles(); ++i) {
    const auto [a, b, c] = corners_of(mesh, mesh.positions, i);
    faces.insert({{a.x, a.y, a.z}, {b.x, b.y, b.z}, {c.x, c.y, c.z}});
  }
  return mesh.triangles() - faces.size();
}

// Gives each block of a grid mesh a UV island. An island's u lies between its number and that plus a half.
Mesh with_islands(const Mesh& grid, int blocks) {
  Mesh mesh;
  std::map<std::pair<int, uint32_t>, uint32_t> known;
  for (size_t i = 0; i < grid.triangles(); ++i) {
    const auto [a, b, c] = corners_of(grid, grid.uvs, i);
    const auto scale = static_cast<float>(blocks);
    const auto block = [&](size_t axis) { return static_cast<int>((a[axis] + b[axis] + c[axis]) / 3 * scale); };
    const int island = block(0) * blocks + block(1);
    for (const uint32_t vertex : std::span(grid.indices).subspan(3 * i, 3)) {
      const auto [entry, is_new] = known.try_emplace({island, vertex}, mesh.positions.size());
      mesh.indices.push_back(entry->second);
      if (!is_new) continue;
      mesh.positions.push_back(grid.positions[vertex]);
      mesh.uvs.push_back({static_cast<float>(island) + 0.1F + grid.uvs[vertex][0] / 4, grid.uvs[vertex][1]});
    }
  }
  return mesh;
}

TEST(CutFaults, NoTriangleLiesAcrossTheFoldOfMirroredUvs) {
  Mesh mesh = dome(60);
  for (Vec2& uv : mesh.uvs) uv[0] = std::abs(2 * uv[0] - 1);
  const auto levels = shapes_of(model_of(mesh), {.floor = 100});
  ASSERT_GE(levels.size(), 5);
  for (const Shape& level : levels) {
    for (size_t i = 0; i < level[0].triangles(); ++i) {
      const auto [a, b, c] = corners_of(level[0], level[0].positions, i);
      const auto [s, t, r] = corners_of(level[0], level[0].uvs, i);
      ASSERT_NEAR((s[0] + t[0] + r[0]) / 3, std::abs(2 * (a.x + b.x + c.x) / 3 - 1), 0.02);
    }
  }
}

TEST(CutFaults, ASeamThatOnlyTheFormatKnowsStays) {
  Mesh mesh = with_islands(dome(60), 2);
  for (const Vec2 uv : mesh.uvs) mesh.variants.push_back(static_cast<uint32_t>(uv[0]));
  mesh.uvs.clear();
  const Mesh level = shapes_of(model_of(mesh), {.cap = 300})[0][0];
  for (size_t i = 0; i < level.triangles(); ++i) {
    const auto [a, b, c] = corners_of(level, level.origins, i);
    ASSERT_TRUE(mesh.variants[a] == mesh.variants[b] && mesh.variants[b] == mesh.variants[c]);
  }
}

TEST(CutFaults, ASpotInVertexColoursStays) {
  for (const int blocks : {1, 10}) {
    Mesh mesh = with_islands(dome(80), blocks);
    const auto distance = [](Vec3 p) { return std::hypot(p.x - 0.33F, p.z - 0.64F); };
    for (const Vec3 p : mesh.positions) mesh.colours.push_back({distance(p) < 0.05 ? 0.0F : 1.0F, 1, 1, 1});
    const Mesh level = shapes_of(model_of(mesh), {.cap = 400})[0][0];
    double dark = 0;
    for (size_t i = 0; i < level.triangles(); ++i) {
      const auto [a, b, c] = corners_of(level, level.positions, i);
      const auto [s, t, r] = corners_of(level, level.colours, i);
      dark += area_vector(a, b, c).y / 2 * (1 - (s[0] + t[0] + r[0]) / 3);
    }
    EXPECT_NEAR(dark / (3.14 * 0.05 * 0.05), 1, 0.25) << blocks;
  }
}

TEST(CutFaults, NoFaceOfAGentleTerrainFlips) {
  for (const float height : {0.002F, 0.02F, 0.08F}) {
    Mesh terrain = grid_mesh(120, 120, [&](float u, float v) {
      return Vec3{u, height * (std::sin(9 * u + 3 * v * v) * std::cos(7 * v) + 0.1F * std::sin(41 * u * v)), v};
    });
    for (const Mesh& mesh : {Mesh{.positions = terrain.positions, .indices = terrain.indices}, terrain}) {
      for (const Shape& level : shapes_of(model_of(mesh))) {
        size_t flipped = 0;
        for (size_t i = 0; i < level[0].triangles(); ++i) {
          const auto [a, b, c] = corners_of(level[0], level[0].positions, i);
          flipped += area_vector(a, b, c).y <= 0 ? 1 : 0;
        }
        EXPECT_EQ(flipped, 0) << height << " " << level[0].triangles();
      }
    }
  }
}

TEST(CutFaults, AClosedMeshGetsNoDoubledFaceAndNoOpenEdge) {
  Mesh spiky = torus(40);
  for (Vec3& p : spiky.positions) p = p * (1 + 0.3F * std::sin(31 * p.x) * std::sin(37 * p.z));
  Mesh thin = torus(40);
  for (Vec3& p : thin.positions) p.y *= 0.01F;
  for (Mesh mesh : {spiky, thin, with_islands(spiky, 8)}) {
    Model model = model_of(mesh);
    add_object(model, torus(10), {{0.002, 0, 0}, {0, 0.002, 0}, {0, 0, 0.002}});
    mesh.uvs.clear();
    for (const Model& source : {model, model_of(mesh)}) {
      for (const Shape& level : shapes_of(source, {.floor = 40, .looks = 0, .surface = 0})) {
        for (const Mesh& part : level) {
          EXPECT_GT(part.triangles(), 0);
          EXPECT_EQ(doubled_faces(part), 0);
          EXPECT_EQ(open_edges({part}), 0);
        }
      }
    }
  }
}

TEST(CutFaults, AScanWithManyIslandsGetsNoHoleAndNoSmear) {
  const Mesh scan = with_islands(torus(120), 30);
  const auto levels = shapes_of(model_of(scan), {.cap = 4000});
  ASSERT_GE(levels.size(), 4);
  for (const Shape& level : levels) {
    EXPECT_EQ(open_edges(level), 0);
    EXPECT_EQ(doubled_faces(level[0]), 0);
    EXPECT_NEAR(area_of(level) / area_of({scan}), 1, 0.05);
    for (size_t i = 0; i < level[0].triangles(); ++i) {
      const auto [a, b, c] = corners_of(level[0], level[0].uvs, i);
      ASSERT_LT(std::max({a[0], b[0], c[0]}) - std::min({a[0], b[0], c[0]}), 0.5);
    }
  }
}

TEST(CutFaults, SeamsThatRunAlongCellsStayShut) {
  for (const int blocks : {2, 5, 7}) {
    const Mesh scan = with_islands(torus(150 + blocks), blocks);
    for (const Shape& level : shapes_of(model_of(scan), {.cap = 9000, .levels = 3})) {
      EXPECT_EQ(open_edges(level), 0) << blocks;
      for (size_t i = 0; i < level[0].triangles(); ++i) {
        const auto [a, b, c] = corners_of(level[0], level[0].uvs, i);
        ASSERT_LT(std::max({a[0], b[0], c[0]}) - std::min({a[0], b[0], c[0]}), 0.5) << blocks;
      }
    }
  }
}

TEST(CutFaults, CellsOfADenseMeshStillMeetOnAnyNumberOfThreads) {
  const Mesh textured = torus(250);
  for (const Mesh& mesh : {textured, Mesh{.positions = textured.positions, .indices = textured.indices}}) {
    const auto cut = [&] { return shapes_of(model_of(mesh), {.cap = 5000, .levels = 1}).at(0); };
    const Shape level = cut();
    EXPECT_NEAR(level[0].triangles(), 5000, 20);
    EXPECT_EQ(open_edges(level), 0);
    EXPECT_EQ(doubled_faces(level[0]), 0);
    EXPECT_NEAR(area_of(level) / area_of({mesh}), 1, 0.005);
    EXPECT_TRUE(tbb::task_arena(1).execute(cut)[0].positions == level[0].positions);
  }
}

TEST(CutFaults, LeavesGoOneByOneAndAPaneOutlastsThem) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> any(0, 1);
  Mesh mesh = grid_mesh(1, 1, [](float u, float v) { return Vec3{0.06F * u, -0.1F, 0.06F * v}; });
  for (int corner = 0; corner < 6000; ++corner) {
    const Vec3 offset{any(random), any(random), any(random)};
    mesh.indices.push_back(mesh.positions.size());
    mesh.positions.push_back(corner % 3 == 0 ? offset : mesh.positions.back() + offset * 0.01F);
    mesh.uvs.push_back({offset.x, offset.y});
  }
  const Mesh level = shapes_of(model_of(mesh), {.cap = 500})[0][0];
  EXPECT_GT(level.triangles(), 490);
  EXPECT_EQ(std::ranges::count_if(level.positions, [](Vec3 p) { return p.y < -0.05; }), 4);
}

}  // namespace
}  // namespace lodchain
