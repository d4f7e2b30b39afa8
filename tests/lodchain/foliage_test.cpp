#include "lodchain/cut/cards/foliage.hpp"

#include <numeric>
#include <random>
#include <ranges>
#include <set>

#include "lodchain/cut/cut.hpp"
#include "lodchain/cut/join.hpp"
#include "tests/lodchain/cut_helpers.hpp"

namespace lodchain {
namespace {

class Foliage : public testing::Test {
 protected:
  // From -1 to 1.
  float any() { return static_cast<float>(random_() % 20001) / 10000 - 1; }
  Vec3 in_ball() {
    const Vec3 point{any(), any(), any()};
    return length(point) < 1 ? point : in_ball();
  }
  Vec3 any_way() { return unit_or(in_ball(), {1, 0, 0}); }

  void add(const Mesh& piece) {
    for (const uint32_t index : piece.indices) crowd_.indices.push_back(crowd_.positions.size() + index);
    crowd_.positions.insert(crowd_.positions.end(), piece.positions.begin(), piece.positions.end());
    crowd_.uvs.insert(crowd_.uvs.end(), piece.uvs.begin(), piece.uvs.end());
  }
  void add_card(Vec3 corner, Vec3 a, Vec3 b) {
    add(test::grid_mesh(1, 1, [&](float u, float v) { return corner + a * u + b * v; }));
  }
  void add_box(Vec3 corner, Vec3 a, Vec3 b, Vec3 c) {
    for (int side = 0; side < 3; ++side, std::swap(a, b), std::swap(b, c)) {
      add_card(corner, b, a);
      add_card(corner + c, a, b);
    }
  }
  // Cards, or boxes of some `depth`, turned every way.
  void scatter(int count, float width, float height, float depth = 0) {
    for (int i = 0; i < count; ++i) {
      const Vec3 place = in_ball(), a = any_way(), b = unit_or(cross(a, any_way()), {});
      depth > 0 ? add_box(place, a * width, b * height, cross(a, b) * depth) : add_card(place, a * width, b * height);
    }
  }

  static Shape cut_down(const Model& model, size_t cap) {
    std::vector<uint32_t> parts(model.parts.size());
    std::iota(parts.begin(), parts.end(), 0);
    Shape shape(parts.size());
    split(cut_to_cap(join(model, model.shape, parts), cap, 0.05), model, parts, shape);
    EXPECT_LE(count_triangles(shape), cap);
    return shape;
  }

  void expect_cover(const Mesh& level) const {
    EXPECT_NEAR(area_of({level}) / area_of({crowd_}), 1, 0.12);
    EXPECT_NEAR(box_of({level}).extent() / box_of({crowd_}).extent(), 1, 0.06);
  }

  // Empties the crowd.
  size_t count_cards() {
    const Model model = model_of(std::exchange(crowd_, {}));
    return find_foliage(join(model, model.shape, std::array{0U})).size();
  }

  Mesh crowd_;
  std::mt19937 random_{3};
};

TEST_F(Foliage, KeepsItsCoverAndUvsBesideATrunk) {
  scatter(3000, 0.06F, 0.06F);
  Model model;
  add_object(model, crowd_);
  add_object(model, test::torus(40));
  const Shape shape = cut_down(model, 1500);
  expect_cover(shape[0]);
  EXPECT_GT(shape[0].triangles(), 400);
  EXPECT_GE(shape[1].triangles(), 290);
  EXPECT_EQ(shape[0].positions.size(), 2 * shape[0].triangles());
  EXPECT_EQ(std::set(shape[0].uvs.begin(), shape[0].uvs.end()).size(), 4);
}

TEST_F(Foliage, WithoutUvsKeepsEveryCardAsATriangle) {
  scatter(1000, 0.06F, 0.06F);
  crowd_.uvs.clear();
  const Mesh level = cut_down(model_of(crowd_), 1000)[0];
  expect_cover(level);
  EXPECT_EQ(level.positions.size(), 3000);
  cut_down(model_of(crowd_), 1);
}

TEST_F(Foliage, OfSlabsStaysClosed) {
  scatter(600, 0.1F, 0.1F, 0.002F);
  crowd_.uvs.clear();
  const Shape shape = cut_down(model_of(crowd_), 1000);
  expect_cover(shape[0]);
  EXPECT_EQ(open_edges(shape), 0);
}

TEST_F(Foliage, OfGrassStaysOnTheGroundAndGetsNoTaller) {
  for (const float width : {0.01F, 0.2F}) {
    SCOPED_TRACE(width);
    crowd_ = {};
    for (int i = 0; i < 2000; ++i) {
      add_card({2 * any(), 0, 2 * any()}, unit_or({any(), 0, any()}, {}) * width, {any() / 20, 0.25F, any() / 20});
    }
    const Mesh level = cut_down(model_of(crowd_), 1000)[0];
    expect_cover(level);
    EXPECT_LT(box_of({level}).high.y, 0.3);
    for (size_t i = 0; i < level.triangles(); ++i) {
      EXPECT_LT(std::ranges::min(corners_of(level, level.positions, i), {}, &Vec3::y).y, 0.05);
    }
  }
}

TEST_F(Foliage, IsNotBoltsSpokesTilesSlatsOrASoup) {
  scatter(300, 0.1F, 0.1F);
  EXPECT_GT(count_cards(), 290);
  scatter(300, 0.05F, 0.05F, 0.03F);
  EXPECT_EQ(count_cards(), 0) << "bolts";
  scatter(300, 0.01F, 0.5F, 0.01F);
  EXPECT_EQ(count_cards(), 0) << "rods";
  for (const float x : std::views::iota(0, 20)) {
    for (const float y : std::views::iota(0, 10)) {
      add_card({x, y, any() / 50}, {0.9F, 0, any() / 20}, {0, 1.2F, 0.2F});
      add_card({-0.2F, y, x}, {0, 0, 0.6F}, {0, 0.6F, 0});
    }
  }
  EXPECT_EQ(count_cards(), 0) << "tiles and windows";
  for (const float i : std::views::iota(0, 100)) add_card({0, i / 20, 0}, {1, 0, 0}, {0, 0.05F, 0.1F});
  EXPECT_EQ(count_cards(), 0) << "slats";
  for (const float i : std::views::iota(0, 80)) {
    const Vec3 out{std::cos(i * 0.314159F), std::sin(i * 0.314159F), 0};
    add_card(out * 0.2F + Vec3{3 * std::floor(i / 20), 0, 0}, out, {0, 0, 0.2F});
  }
  EXPECT_EQ(count_cards(), 0) << "spokes";
  Mesh rock = test::torus(14);
  for (Vec3& place : rock.positions) place = place + in_ball() * 0.08F;
  for (size_t i = 0; i < rock.triangles(); ++i) {
    const auto [a, b, c] = corners_of(rock, rock.positions, i);
    const Vec3 middle = (a + b + c) * (0.04F / 3);
    add({.positions = {a * 0.96F + middle, b * 0.96F + middle, c * 0.96F + middle}, .indices = {0, 1, 2}});
  }
  EXPECT_EQ(count_cards(), 0) << "soup";
}

}  // namespace
}  // namespace lodchain
