// Whole generated models, with bounds just short of what lod0 reaches. Tighten them when it gets better.
#include "lodchain/files.hpp"
#include "lodchain/formats/normals.hpp"
#include "lodchain/measure/judges.hpp"
#include "tests/lodchain/props.hpp"
#include "tests/support/scratch.hpp"

namespace lodchain {
namespace {

// One object of 15 materials: a tiled housing with labels, and metal wheels.
Prop machine() {
  Prop prop;
  Mesh housing = cube({}, 2, 16, 0.02F);
  for (Vec2& uv : housing.uvs) uv = {3 * uv[0], 3 * uv[1]};
  prop.add(with_normals(housing), prop.textured(32, [](float u, float v) {
    return u < 0.2F || v < 0.2F ? Rgba{90, 90, 100, 255} : Rgba{200, 160, 40, 255};
  }));
  for (int i = 0; i < 12; ++i) {
    const float angle = 0.5236F * static_cast<float>(i);
    Mesh wheel = test::torus(20);
    for (Vec3& p : wheel.positions)
      p = p * 0.17F + Vec3{0.8F * std::cos(angle), i % 2 == 0 ? 1 : -1.1F, 0.8F * std::sin(angle)};
    json metal = paint(std::array{red, green, blue, white}[i % 4]);
    metal["pbrMetallicRoughness"].update({{"metallicFactor", i % 3 / 2.0}, {"roughnessFactor", 0.3 + 0.05 * i}});
    prop.add(with_normals(wheel), metal);
  }
  for (const float side : {-1.0F, 1.0F}) {
    prop.add(with_normals(panel({0, 0, 1.025F * side}, {0.8F * side, 0, 0}, {0, 0.4F, 0}, 4)),
             prop.textured(32, [](float u, float v) { return std::abs(u - v) < 0.2F ? black : white; }));
  }
  return prop;
}

float weight_of_top(Vec3 p) {
  return std::clamp(p.y + 0.5F, 0.0F, 1.0F);
}

Vec3 swelling(Vec3 p) {
  return {0, 0, 0.3F * std::max(0.0F, 1 - p.y * p.y) * p.z};
}

// A striped body and a head with eyes. A bone stretches it, and a morph target swells it.
Prop figure() {
  Prop prop;
  const auto add = [&](Mesh mesh, const json& material) {
    mesh = with_normals(mesh);
    mesh.morphs.resize(1);
    for (const Vec3 p : mesh.positions) {
      const float top = weight_of_top(p);
      mesh.influences.push_back({{0, top > 0 ? 1U : 0U}, {1 - top, top}});
      mesh.morphs[0].push_back(swelling(p));
    }
    prop.add(mesh, material);
  };
  add(ball({}, 1, 64, 0.1F),
      prop.textured(64, [](float /*u*/, float v) { return std::fmod(8 * v, 1) < 0.5 ? red : white; }));
  add(ball({0, 1.4F, 0}, 0.55F, 32), paint({230, 180, 150, 255}));
  for (const float x : {-0.2F, 0.2F}) add(ball({x, 1.5F, 0.48F}, 0.07F, 12), paint(black));
  prop.document["meshes"][0]["extras"]["targetNames"] = {"Swell"};
  prop.rig({0.3F, 0.5F, 0});
  return prop;
}

struct Bounds {
  double least_surface, most_error;
};

// The error is that of the file, so that a fault in writing it counts.
Level expect_within(Bounds bounds, const Prop& prop, const Settings& settings) {
  Level lod0 = lod0_of(prop, settings);
  const Model source = Viewer(prop.bytes()).model(), level = Viewer(lod0.bytes).model();
  const double error = Judges(source, settings.preset).close_up().judge(level).error;
  EXPECT_LE(count_triangles(level.shape), settings.cap);
  EXPECT_GT(lod0.scores.surface, bounds.least_surface);
  EXPECT_LT(error, bounds.most_error);
  EXPECT_NEAR(lod0.scores.close.error, error, 0.5);
  EXPECT_EQ(level.parts.size(), level.objects.size());
  if (is_avatar_item(settings.preset)) {
    EXPECT_EQ(open_edges(level.shape), 0);
  }
  return lod0;
}

TEST(Quality, OfAScan) {
  const Level lod0 = expect_within({0.88, 4.8}, scan(), small_bake(800, Bake::automatic));
  EXPECT_THAT(lod0.repairs, testing::Contains(testing::HasSubstr("looks clearly better")));
}

TEST(Quality, OfAScanThatItsNodeMirrorsAndStretches) {
  Prop prop = scan();
  prop.document["nodes"][0]["scale"] = {-1, 1.5, 1};
  expect_within({0.86, 5.2}, prop, small_bake(800));
}

TEST(Quality, OfAMachine) {
  expect_within({0.72, 9.4}, machine(), small_bake(1200, Bake::automatic));
}

// The undersides of its wheels are sunk in the housing. Were they dropped, the cut could drag their rims into view.
TEST(Quality, OfAMachinePassesAtAnyFairCap) {
  const Prop prop = machine();
  for (const size_t cap : {1000, 1300}) {
    EXPECT_GT(lod0_of(prop, small_bake(cap, Bake::automatic)).scores.surface, 0.55) << cap;
  }
}

TEST(Quality, OfAMachineAsAnAccessory) {
  expect_within({0.73, 9.6}, machine(), small_bake(1200, Bake::automatic, Preset::accessory));
}

TEST(Quality, OfAFigureThatKeepsItsRig) {
  const Level lod0 = expect_within({0.76, 8.9}, figure(), small_bake(800));
  ASSERT_TRUE(is_baked(lod0));
  const test::Scratch scratch;
  write_new_file(scratch / "a.glb", lod0.bytes);
  EXPECT_EQ(validator_errors({scratch / "a.glb"}).value_or(""), "");
  const json document = document_of(lod0.bytes);
  EXPECT_EQ(document["animations"][0]["name"], "Lift");
  EXPECT_EQ(document["meshes"][0]["extras"]["targetNames"], json{"Swell"});

  const Model level = Viewer(lod0.bytes).model();
  const Mesh& mesh = level.shape.at(0);
  ASSERT_EQ(mesh.influences.size(), mesh.positions.size());
  ASSERT_EQ(mesh.morphs.size(), 1);
  float worst_weight = 0, worst_move = 0;
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    const auto& [joints, weights] = mesh.influences[i];
    float top = 0;
    for (size_t k = 0; k < 4; ++k) top += level.joints.at(joints[k]).name == "Top" ? weights[k] : 0;
    worst_weight = std::max(worst_weight, std::abs(top - weight_of_top(mesh.positions[i])));
    worst_move = std::max(worst_move, length(mesh.morphs[0].at(i) - swelling(mesh.positions[i])));
  }
  EXPECT_LT(worst_weight, 0.08);
  EXPECT_LT(worst_move, 0.04);
}

}  // namespace
}  // namespace lodchain
