// Faults that players would see, and that the outline does not show.
#include <numbers>
#include <random>

#include <tbb/task_arena.h>

#include "lodchain/image/png.hpp"
#include "tests/lodchain/helpers.hpp"
#include "tests/lodchain/instruction_sets.hpp"

namespace lodchain {
namespace {

constexpr float turn = 2 * std::numbers::pi_v<float>;
const double threshold = Settings{}.surface;

double surface_of(const Model& model, const Shape& level) {
  return Reference(model).measure(level).surface;
}

Model textured(const Mesh& mesh, const std::function<Rgba(float u, float v)>& paint, Material::Alpha alpha = {}) {
  constexpr int side = 64;
  std::vector<Rgba> pixels;
  const auto middle_of = [](int texel) { return (static_cast<float>(texel) + 0.5F) / side; };
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) pixels.push_back(paint(middle_of(x), 1 - middle_of(y)));
  }
  Model model = model_of(mesh);
  model.images.resize(1);
  model.images[0].bytes = encode_png({side, side, pixels});
  model.materials = {{.texture = {0}, .alpha = alpha, .double_sided = alpha != Material::Alpha::opaque}};
  model.parts[0].material = 0;
  return model;
}

// The first ring is at y = -1, and the last at 1.
Mesh tube(int sides, int segments, float radius) {
  return test::grid_mesh(sides, segments, [=](float u, float v) {
    return Vec3{-radius * std::sin(u * turn), 2 * v - 1, radius * std::cos(u * turn)};
  });
}

Mesh card() {
  return test::grid_mesh(1, 1, [](float u, float v) { return Vec3{u, v, 0}; });
}

// Cards through and round the origin, all with the same texture.
Mesh crown(size_t leaves, size_t keep_one_in = 1) {
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> spread(-1, 1);
  const auto any = [&] { return Vec3{spread(random), spread(random), spread(random)}; };
  Mesh mesh;
  for (size_t leaf = 0; leaf < leaves; ++leaf) {
    const Vec3 stem = any(), across = any() * 0.5F, along = any() * 0.5F;
    if (leaf % keep_one_in != 0) continue;
    const Mesh one = test::grid_mesh(1, 1, [&](float u, float v) { return stem + across * u + along * v; });
    for (const uint32_t index : one.indices) mesh.indices.push_back(mesh.positions.size() + index);
    std::ranges::copy(one.positions, std::back_inserter(mesh.positions));
    std::ranges::copy(one.uvs, std::back_inserter(mesh.uvs));
  }
  return mesh;
}

Rgba leaf(float u, float v) {
  return {40, 120, 30, static_cast<uint8_t>(std::hypot(u - 0.5F, v - 0.5F) < 0.4F ? 255 : 0)};
}

TEST(Surface, ASmearedSeamFails) {
  const Model model = textured(tube(32, 4, 0.6F), [](float u, float) {
    return u > 0.25F && u < 0.75F ? Rgba{200, 60, 40, 255} : Rgba{60, 110, 190, 255};
  });
  Mesh welded = model.shape[0];
  for (Vec2& uv : welded.uvs) uv[0] = uv[0] == 1 ? 0 : uv[0];
  const Scores scores = Reference(model).measure({welded});
  EXPECT_EQ(scores.looks, 1);
  EXPECT_LT(scores.surface, threshold);
  EXPECT_GT(surface_of(model, {tube(16, 1, 0.6F)}), 0.7);
}

TEST(Surface, AThinnedTreeFails) {
  const Model model = textured(crown(300), leaf, Material::Alpha::cut_out);
  EXPECT_LT(surface_of(model, {crown(300, 2)}), threshold);
}

TEST(Surface, SeesThroughHolesThoughLooksDoesNot) {
  const auto left_half = [](float u, float) { return Rgba{255, 255, 255, static_cast<uint8_t>(u < 0.5F ? 255 : 0)}; };
  Model model = textured(card(), left_half, Material::Alpha::cut_out);
  model.materials[0].texture.wrap_u = Texture::Wrap::clamp;
  Mesh trimmed = card();
  for (Vec3& position : trimmed.positions) position.x *= 0.6F;
  for (Vec2& uv : trimmed.uvs) uv[0] *= 0.6F;
  const Scores scores = Reference(model).measure({trimmed});
  EXPECT_GT(scores.surface, 0.99);
  EXPECT_EQ(scores.looks, Reference(model_of(card())).measure({trimmed}).looks);
}

TEST(Surface, ABlackMeshTurnedInsideOutFailsUnlessItIsDoubleSided) {
  Model model = textured(test::torus(30), [](float, float) { return Rgba{0, 0, 0, 255}; });
  Mesh flipped = model.shape[0];
  std::ranges::reverse(flipped.indices);
  EXPECT_LT(surface_of(model, {flipped}), threshold);
  model.materials[0].double_sided = true;
  EXPECT_GT(surface_of(model, {flipped}), 0.99);
}

TEST(Surface, ALostPatchOfAnotherHueFails) {
  Model model = model_of(test::grid_mesh(20, 20, [](float u, float v) { return Vec3{u, v, 0}; }));
  Mesh& painted = model.shape[0];
  constexpr Vec4 green{0.1F, 0.3F, 0.1F, 1}, red{0.6F, 0.15F, 0.1F, 1};  // Equally bright.
  for (const Vec2 uv : painted.uvs) painted.colours.push_back(uv[0] < 0.3F && uv[1] < 0.3F ? red : green);
  Mesh level = painted;
  std::ranges::fill(level.colours, green);
  EXPECT_LT(surface_of(model, {level}), threshold);
}

TEST(Surface, ShadesWithTheMeshsNormals) {
  const auto smooth = [](Mesh mesh) {
    for (const Vec3 p : mesh.positions) mesh.normals.push_back(unit_or({p.x, 0, p.z}, {}));
    return mesh;
  };
  const Mesh fine = tube(64, 1, 0.6F), coarse = tube(12, 1, 0.6F);
  EXPECT_GT(surface_of(model_of(smooth(fine)), {smooth(coarse)}), surface_of(model_of(fine), {coarse}) + 0.05);
}

TEST(Surface, AStraightenedElbowFails) {
  Model model = model_of(tube(12, 8, 0.2F));
  const Mesh& arm = model.shape[0];
  Mesh level = tube(12, 1, 0.2F);
  for (const Vec3 p : level.positions) {
    level.origins.push_back(std::ranges::find(arm.positions, p) - arm.positions.begin());
  }
  EXPECT_GT(surface_of(model, {level}), 0.99);

  for (const Vec3 p : arm.positions) model.shape[0].influences.push_back({{p.y > 0 ? 1U : 0U}, {1}});
  model.joints.resize(2);
  const Transform bent{{0.5, 0.866, 0}, {-0.866, 0.5, 0}};
  model.poses = {{"bent", {Transform{}, bent}, {{Transform{}}}, {{}}}};
  const Scores scores = Reference(model).measure({level});
  EXPECT_LT(scores.surface, threshold);
  EXPECT_EQ(scores.pose, 0U);
  EXPECT_GT(scores.looks, 0.99);
}

TEST(Surface, HelpersAreNeitherDrawnNorFramed) {
  Model model = model_of(test::torus(20));
  const double alone = surface_of(model, {test::torus(8)});
  model.objects.push_back({.is_helper = true});
  model.parts.push_back({1});
  model.shape.push_back(tube(8, 1, 50));
  EXPECT_EQ(surface_of(model, {test::torus(8), model.shape[1]}), alone);
}

TEST(Surface, IsTheSameOnEveryInstructionSetAndThreadCount) {
  const Model model = textured(crown(100), leaf, Material::Alpha::blended);
  const auto score = [&] {
    Shape level = model.shape;
    for (Vec2& uv : level[0].uvs) uv[0] += 0.04F;
    return surface_of(model, level);
  };
  const double expected = score();
  EXPECT_LT(expected, 1);
  EXPECT_EQ(tbb::task_arena(1).execute(score), expected);
  with_each_instruction_set([&] { EXPECT_EQ(score(), expected); });
}

}  // namespace
}  // namespace lodchain
