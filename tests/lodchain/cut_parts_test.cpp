#include <numbers>

#include "lodchain/error.hpp"
#include "lodchain/pose.hpp"
#include "tests/lodchain/cut_helpers.hpp"

namespace lodchain {
namespace {

using test::grid_mesh;
using test::torus;
using testing::AllOf;
using testing::Gt;
using testing::Le;

Vec3 on_tube(float radius, float turns, float height) {
  const float angle = 2 * std::numbers::pi_v<float> * std::fmod(turns, 1.0F);
  return {radius * std::cos(angle), height, radius * std::sin(angle)};
}

// The lower (0) or upper (1) half of a closed ring, with 2 * 40 * rows triangles.
Mesh half_ring(int half, int rows) {
  return grid_mesh(40, rows, [&](float u, float v) {
    const Vec3 tube = on_tube(0.4F, (static_cast<float>(half) + v) / 2, 0);
    return on_tube(1 + tube.x, u, tube.z);
  });
}

Model two_halves(int first_rows, int second_rows) {
  Model model;
  add_object(model, half_ring(0, first_rows));
  add_object(model, half_ring(1, second_rows));
  return model;
}

TEST(CutParts, AKeptPartStaysAndItsNeighbourStillMeetsIt) {
  Model model = two_halves(5, 60);
  model.parts[0].is_kept = true;
  const auto levels = shapes_of(model, {.cap = 3000});
  ASSERT_GE(levels.size(), 3);
  EXPECT_THAT(count_triangles(levels[0]), AllOf(Gt(2950), Le(3000)));
  EXPECT_THAT(count_triangles(levels[1]), AllOf(Gt(1450), Le(1500)));
  for (const Shape& level : levels) {
    EXPECT_EQ(level[0].positions, model.shape[0].positions);
    EXPECT_EQ(level[0].indices, model.shape[0].indices);
    EXPECT_EQ(open_edges(level), 0);
  }
  EXPECT_THROW(shapes_of(model, {.cap = 410}), MeshError);
  model.parts[1].is_kept = true;
  EXPECT_EQ(shapes_of(model).size(), 1);
}

TEST(CutParts, HelpersCountTowardsNothing) {
  Model model = model_of(torus(40));
  add_object(model, torus(30));
  model.parts[1].is_kept = model.objects[1].is_helper = true;
  const auto levels = shapes_of(model, {.cap = 3200});
  ASSERT_EQ(levels.size(), 4);
  EXPECT_EQ(levels[0][0].triangles(), 3200);
  EXPECT_NEAR(levels[1][0].triangles(), 1600, 10);
  EXPECT_NEAR(levels[3][0].triangles(), 400, 10);
  EXPECT_EQ(levels[3][1].triangles(), 1800);
}

TEST(CutParts, EachGroupHasItsCapAndOneThatFitsIsNotCut) {
  const Model model = two_halves(10, 60);
  const auto levels = shapes_of(model, {.cap = 1200, .cap_per_object = true});
  EXPECT_EQ(levels[0][0].positions, model.shape[0].positions);
  EXPECT_THAT(levels[0][1].triangles(), AllOf(Gt(1150), Le(1200)));
  EXPECT_NEAR(count_triangles(levels.at(1)), 1000, 10);
  for (const Shape& level : levels) EXPECT_EQ(open_edges(level), 0);
  const auto tight = shapes_of(model, {.cap = 50, .cap_per_object = true});
  for (const Mesh& mesh : tight[0]) EXPECT_THAT(mesh.triangles(), AllOf(Gt(0), Le(50)));
}

TEST(CutParts, TilesWithACapEachStillMeet) {
  const Mesh tile = grid_mesh(8, 8, [](float u, float v) { return Vec3{u, u * (1 - u) * v * (1 - v), v}; });
  Model model;
  for (int x = 0; x < 5; ++x) {
    for (int z = 0; z < 5; ++z) add_object(model, tile, {.offset{1.0 * x, 0, 1.0 * z}});
  }
  const Mesh middle = shapes_of(model, {.cap = 40, .levels = 1, .cap_per_object = true})[0][12];
  EXPECT_LE(middle.triangles(), 40);
  EXPECT_EQ(open_edges({middle}), 32);
}

TEST(CutParts, LockedBordersStayToTheBit) {
  const Mesh tile = grid_mesh(50, 50, [](float u, float v) { return Vec3{u, 0.1F * std::sin(7 * u + 5 * v * v), v}; });
  Model model;
  add_object(model, tile, {.x{0.3, 0, 0}, .z{0, 0, 0.3}, .offset{0.7, 0, 0}});
  const auto levels = shapes_of(model, {.lock_borders = true});
  ASSERT_GE(levels.size(), 3);
  EXPECT_EQ(open_edges(levels.back()), 200);
  for (const Vec3 p : tile.positions) {
    if (p.x != 0 && p.x != 1 && p.z != 0 && p.z != 1) continue;
    EXPECT_THAT(levels.back()[0].positions, testing::Contains(p));
  }
  EXPECT_THROW(shapes_of(model, {.cap = 100, .lock_borders = true}), MeshError);
}

TEST(CutParts, AnObjectIsWeighedByItsLargestInstance) {
  Model model = model_of(torus(40));
  add_object(model, torus(40), {{0.01, 0, 0}, {0, 0.01, 0}, {0, 0, 0.01}});
  model.objects[1].instances.push_back({.offset{3, 0, 0}});
  const Shape level = shapes_of(model, {.cap = 2000})[0];
  EXPECT_NEAR(level[0].triangles(), level[1].triangles(), 100);
}

TEST(CutParts, ObjectsThatOnlyTouchAreCutApart) {
  Model model = model_of(torus(40));
  add_object(model, torus(40));
  const auto levels = shapes_of(model);
  ASSERT_GE(levels.size(), 4);
  for (const Mesh& mesh : levels.back()) EXPECT_EQ(open_edges({mesh}), 0);
}

// A straight, ribbed tube of length 4 that bends a quarter turn at y = 0. Its file's unit is 1 / `scale`.
Model arm(float scale, float blend = 0.3F) {
  Model model = model_of(grid_mesh(
      24, 120, [&](float u, float v) { return on_tube(0.3F + 0.004F * std::sin(40 * v), u, 4 * v - 2) * scale; }));
  for (const Vec3 p : model.shape[0].positions) {
    const float upper = std::clamp(p.y / scale / blend + 0.5F, 0.0F, 1.0F);
    model.shape[0].influences.push_back({{0, 1}, {1 - upper, upper}});
  }
  const double k = 1.0 / scale;
  const Transform rest{{k, 0, 0}, {0, k, 0}, {0, 0, k}}, bent{{0, k, 0}, {-k, 0, 0}, {0, 0, k}};
  model.objects[0].instances = {rest};
  model.joints.resize(2);
  model.poses = {{.joints = {rest, bent}, .instances = {{rest}}, .morph_weights = {{}}}};
  return model;
}

Mesh in_pose(const Model& model, Mesh mesh) {
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    mesh.positions[i] = posed(model, model.poses[0], 0, 0, mesh.origin_of(i), mesh.positions[i]).as<float>();
  }
  return mesh;
}

size_t vertices_at_elbow(const Model& model, Settings settings = {.cap = 400}) {
  return std::ranges::count_if(shapes_of(model, std::move(settings))[0][0].positions,
                               [&](Vec3 p) { return std::abs(model.instances_of(0)[0](p).y) < 0.2; });
}

TEST(CutRigs, AnElbowKeepsItsLoopsWithOrWithoutPoses) {
  Model model = arm(1);
  const size_t with_poses = vertices_at_elbow(model);
  model.poses.clear();
  const size_t with_weights = vertices_at_elbow(model);
  model.shape[0].influences.clear();
  const size_t without = vertices_at_elbow(model);
  EXPECT_GT(with_weights, std::max<size_t>(16, without));
  EXPECT_GT(with_poses, std::max<size_t>(24, without));
}

TEST(CutRigs, TheBindPosesScaleChangesNothing) {
  // A power of two rounds nothing, so that the levels must be the same to the bit.
  const Mesh plain = shapes_of(arm(1), {.cap = 400})[0][0], scaled = shapes_of(arm(128), {.cap = 400})[0][0];
  EXPECT_EQ(plain.origins, scaled.origins);
  EXPECT_EQ(plain.indices, scaled.indices);
  EXPECT_NEAR(vertices_at_elbow(arm(100)), vertices_at_elbow(arm(1)), 10);
}

TEST(CutRigs, AMorphKeepsTheVerticesThatItMoves) {
  Model model = arm(1);
  model.poses.clear();
  Mesh& mesh = model.shape[0];
  mesh.influences.clear();
  const size_t without = vertices_at_elbow(model);
  mesh.morphs.resize(1);
  for (const Vec3 p : mesh.positions) mesh.morphs[0].push_back(Vec3{p.x, 0, p.z} * std::max(0.0F, 1 - 40 * p.y * p.y));
  EXPECT_GT(vertices_at_elbow(model), std::max<size_t>(24, without));
}

TEST(CutRigs, NoCrackOpensInAPoseWhereSeamsAreCrossed) {
  Model model = arm(1, 2);
  Mesh soup;
  for (const uint32_t vertex : model.shape[0].indices) {
    const size_t corner = soup.indices.size(), triangle = corner / 3;
    soup.indices.push_back(corner);
    soup.positions.push_back(model.shape[0].positions[vertex]);
    soup.influences.push_back(model.shape[0].influences[vertex]);
    soup.uvs.push_back({static_cast<float>(triangle % 7) / 7, 0});
  }
  model.shape = {soup};
  const Mesh level = shapes_of(model, {.cap = 1000})[0][0];
  EXPECT_EQ(open_edges({in_pose(model, level)}), open_edges({level}));
}

TEST(CutRigs, VerticesOfDifferentBonesAreNeverWelded) {
  Model model = arm(1);
  Mesh& mesh = model.shape[0];
  const size_t count = mesh.positions.size();
  mesh.positions.resize(2 * count);
  std::copy_n(mesh.positions.begin(), count, mesh.positions.begin() + std::ssize(mesh.influences));
  mesh.uvs.clear();
  mesh.influences.assign(count, {{0}, {1}});
  mesh.influences.resize(2 * count, {{1}, {1}});
  for (size_t i = 0; i < mesh.triangles(); ++i) {
    const auto [a, b, c] = corners_of(mesh, mesh.positions, i);
    for (size_t k = 0; a.y + b.y + c.y > 0 && k < 3; ++k) mesh.indices[3 * i + k] += count;
  }
  const Mesh level = shapes_of(model, {.cap = 400})[0][0];
  for (size_t i = 0; i < level.triangles(); ++i) {
    const auto [a, b, c] = corners_of(level, level.origins, i);
    EXPECT_TRUE(a / count == b / count && b / count == c / count);
  }
}

}  // namespace
}  // namespace lodchain
