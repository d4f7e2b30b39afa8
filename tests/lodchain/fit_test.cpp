// Where a preset's lod0 spends its triangles, with and without a bake.
#include "tests/lodchain/props.hpp"

namespace lodchain {
namespace {

class Fitting : public testing::TestWithParam<Bake> {
 protected:
  static Viewer cut(const Prop& prop, size_t cap) {
    const Level lod0 = lod0_of(prop, small_bake(cap, GetParam()));
    EXPECT_LE(lod0.triangles, cap);
    return Viewer(lod0.bytes);
  }

  static Mesh crate() { return cube({}, 2, 20, 0.06F); }
  static Mesh pearl() { return ball({}, 0.6F, 30, 0.2F); }
  static size_t triangles_of_pearl(const Viewer& level) { return level.triangles_within(0.85F, {}); }
};

INSTANTIATE_TEST_SUITE_P(, Fitting, testing::Values(Bake::never, Bake::always),
                         [](const auto& test) { return test.param == Bake::never ? "Unbaked" : "Baked"; });

TEST_P(Fitting, DropsABallThatIsSealedInABox) {
  Prop prop;
  prop.add(crate(), paint(white));
  prop.start_object("Pearl");
  prop.add(pearl(), paint(red));
  const Level lod0 = lod0_of(prop, small_bake(500, GetParam()));
  EXPECT_EQ(triangles_of_pearl(Viewer(lod0.bytes)), 0);
  EXPECT_GT(lod0.triangles, 480);
  EXPECT_THAT(lod0.repairs, testing::Contains(testing::HasSubstr("`Pearl`")));
}

TEST_P(Fitting, KeepsTheFurnitureOfAClosedRoom) {
  Prop prop;
  prop.add(cube({}, 4.4F, 16, 0.08F), paint(white));
  prop.add(inside_out(cube({}, 4, 4)), paint(green));
  prop.start_object("Chair");
  prop.add(ball({0, -1.4F, 0}, 0.6F, 30, 0.2F), paint(red));
  const Viewer level = cut(prop, 600);
  EXPECT_LT(steps_between(level.look({0, 1, 0}, {0, -1, 0}).colour, red), 8);
  EXPECT_LT(steps_between(level.look({0, 1, 0}, {1, 0, 0}).colour, green), 8);
  EXPECT_GT(level.triangles_within(0.85F, {0, -1.4F, 0}), 20);
}

TEST_P(Fitting, KeepsWhatABoneUncovers) {
  Mesh cover = crate(), inside = pearl();
  cover.influences.resize(cover.positions.size(), {{1}, {1}});
  inside.influences.resize(inside.positions.size(), {{0}, {1}});
  Prop prop;
  prop.add(cover, paint(white));
  prop.add(inside, paint(red));
  prop.rig({0, 2, 0});
  const Viewer level = cut(prop, 600);
  EXPECT_GT(triangles_of_pearl(level), 20);
  EXPECT_LT(steps_between(level.look({0, 0, 0.88F}, {0, 0, -1}).colour, red), 8);
}

TEST_P(Fitting, KeepsWhatAMorphTargetUncovers) {
  Mesh cover = crate(), inside = pearl();
  cover.morphs = {std::vector(cover.positions.size(), Vec3{0, 2, 0})};
  inside.morphs = {std::vector(inside.positions.size(), Vec3{})};
  Prop prop;
  prop.add(cover, paint(white));
  prop.add(inside, paint(red));
  const Viewer level = cut(prop, 600);
  EXPECT_GT(triangles_of_pearl(level), 20);
  EXPECT_LT(steps_between(level.look({0, 0, 0.88F}, {0, 0, -1}).colour, red), 8);
}

// The eye is smaller than the bumps that the cut gives up.
TEST_P(Fitting, KeepsASmallDarkEye) {
  Prop prop;
  prop.add(ball({}, 1, 60, 0.15F), paint(white));
  const Vec3 eye = Viewer(prop.bytes()).from_front(0.2F, 0.2F).position;
  prop.add(ball(eye, 0.06F, 12), paint(black));
  const Viewer level = cut(prop, 300);
  const auto is_dark = [&](float x, float y) { return level.from_front(eye.x + x, eye.y + y).colour.x < 100; };
  // The source's covers 120 of the points. Without a bake it has only its own few triangles to show it.
  const int least = GetParam() == Bake::never ? 30 : 60;
  EXPECT_THAT(count_points(0.185F, is_dark), testing::AllOf(testing::Gt(least), testing::Lt(200)));
}

TEST_P(Fitting, KeepsADecalOnTop) {
  Prop prop;
  prop.add(ball({}, 1, 60), paint(white));
  Mesh decal = panel({0, 0, 1}, {0.8F, 0, 0}, {0, 0.8F, 0}, 16);
  for (Vec3& position : decal.positions) position = unit_or(position, {}) * 1.003F;
  prop.add(decal, paint(red));
  const Viewer level = cut(prop, 250);
  EXPECT_EQ(count_points(0.6F, [&](float x, float y) { return steps_between(level.from_front(x, y).colour, red) > 8; }),
            0);
}

// Were its vertices left on the ball, all of its faces would lie inside.
TEST_P(Fitting, LaysFacesThroughTheSurface) {
  Prop prop;
  prop.add(ball({}, 1, 60), paint(white));
  const Viewer level = cut(prop, 100);
  float sum = 0;
  const int points = count_points(1.2F, [&](float x, float y) {
    sum += length(level.from_front(x, y).position);
    return true;
  });
  EXPECT_NEAR(sum / static_cast<float>(points), 1, 0.01);
}

}  // namespace
}  // namespace lodchain
