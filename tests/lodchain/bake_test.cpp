// What a baked level shows, read back from its file, and when a level is baked.
#include <map>

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "lodchain/cure.hpp"
#include "lodchain/formats/normals.hpp"
#include "lodchain/repair/repair.hpp"
#include "lodchain/roblox_rules.hpp"
#include "tests/lodchain/instruction_sets.hpp"
#include "tests/lodchain/props.hpp"

namespace lodchain {
namespace {

using Alpha = Material::Alpha;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Vec3 right{1, 0, 0}, up{0, 1, 0};

Viewer baked(const Prop& prop, const Settings& settings) {
  const Level lod0 = lod0_of(prop, settings);
  EXPECT_TRUE(is_baked(lod0));
  EXPECT_LE(lod0.triangles, settings.cap);
  return Viewer(lod0.bytes);
}

Rgba quarters(float u, float v) {
  return v < 0.5F ? (u < 0.5F ? red : green) : (u < 0.5F ? blue : white);
}

// Five panels side by side, at x = 0, 1, 2, 3 and 4.
Prop swatches() {
  Prop prop;
  const auto swatch = [](float x) { return with_normals(panel({x, 0, 0}, right, up, 12)); };
  Mesh tiled = swatch(0);
  for (Vec2& uv : tiled.uvs) uv[0] *= 2;
  prop.add(tiled, prop.textured(32, quarters));

  Mesh tinted = swatch(1);
  for (const Vec2 uv : tinted.uvs) tinted.colours.push_back({uv[0], 0.5F, 0, 1});
  prop.add(tinted, paint({255, 255, 255, 255}));

  json metal = paint(white);
  metal["pbrMetallicRoughness"].update(
      {{"metallicFactor", 1}, {"roughnessFactor", 0.5}, {"metallicRoughnessTexture", prop.texture(32, quarters)}});
  prop.add(swatch(2), metal);

  json lamp = paint(black);
  lamp.update({{"emissiveFactor", {1, 1, 1}}, {"emissiveTexture", prop.texture(32, quarters)}});
  prop.add(swatch(3), lamp);

  json relief = paint(white);
  relief["normalTexture"] = prop.texture(
      32, [](float u, float /*v*/) { return u < 0.5F ? Rgba{204, 128, 230, 255} : Rgba{128, 204, 230, 255}; });
  prop.add(swatch(4), relief);
  return prop;
}

TEST(Baking, PutsEveryKindOfMapInTheRightTexels) {
  for (const size_t cap : {100, 5000}) {
    SCOPED_TRACE(cap);
    const Viewer level = baked(swatches(), small_bake(cap));
    EXPECT_EQ(level.model().materials.size(), 1);
    for (const Mesh& mesh : level.model().shape) EXPECT_THAT(mesh.colours, IsEmpty());
    for (const float y : {-0.25F, 0.25F}) {
      for (const float x : {-0.375F, -0.125F, 0.125F, 0.375F}) {
        SCOPED_TRACE(testing::Message() << x << ", " << y);
        const Rgba texel = quarters(x + 0.5F, 0.5F - y);
        const Spot tile = level.from_front(x, y), metal = level.from_front(2 + x, y);
        EXPECT_LT(steps_between(tile.colour, quarters(std::fmod(2 * x + 1, 1.0F), 0.5F - y)), 4);
        EXPECT_LT(length(tile.emission) + tile.metalness + (1 - tile.roughness), 0.02);
        EXPECT_GT(tile.normal.z, 0.999);
        EXPECT_NEAR(metal.roughness, 0.5 * texel[1] / 255, 0.02);
        EXPECT_NEAR(metal.metalness, texel[2] / 255.0, 0.02);
        EXPECT_LT(steps_between(level.from_front(3 + x, y).emission, texel), 4);
        const Vec3 leaning = x < 0 ? Vec3{0.6F, 0, 0.8F} : Vec3{0, 0.6F, 0.8F};
        EXPECT_LT(length(level.from_front(4 + x, y).normal - leaning), 0.03);
      }
      // A quarter, a half and three quarters of full light are 137, 188 and 225 in sRGB.
      EXPECT_LT(steps_between(level.from_front(0.75F, y).colour, {137, 188, 0}), 5);
      EXPECT_LT(steps_between(level.from_front(1.25F, y).colour, {225, 188, 0}), 5);
    }
  }
}

TEST(Baking, PutsTheLostShapeInTheNormalMap) {
  Prop prop;
  prop.add(with_normals(panel({}, right, up, 60, 0.025F)), paint(white));
  const Viewer source(prop.bytes()), level = baked(prop, small_bake(30));
  const auto is_true = [&](float x, float y) {
    return length(level.from_front(x, y).normal - source.from_front(x, y).normal) < 0.1F;
  };
  EXPECT_GT(count_points(0.9F, is_true), 380);
}

TEST(Baking, GivesAMirroredNodeTheRightNormalMap) {
  Prop prop;
  prop.add(with_normals(panel({}, right, up, 60, 0.025F)), paint(white));
  prop.document["nodes"][0]["scale"] = {-1, 1, 1};
  const Viewer source(prop.bytes()), level = baked(prop, small_bake(30));
  const auto is_true = [&](float x, float y) {
    return length(level.from_front(x, y).normal - source.from_front(x, y).normal) < 0.1F;
  };
  EXPECT_GT(count_points(0.9F, is_true), 380);
}

Rgba chequer(float u, float v) {
  return (u < 0.5F) == (v < 0.5F) ? white : black;
}

Rgba chequers(int count, float u, float v) {
  return chequer(std::fmod(static_cast<float>(count) * u, 1.0F), std::fmod(static_cast<float>(count) * v, 1.0F));
}

Mesh tiled(Mesh mesh, float times) {
  for (Vec2& uv : mesh.uvs) uv = {uv[0] * times, uv[1] * times};
  return mesh;
}

TEST(Baking, KeepsPixelArtSharp) {
  Prop prop;
  prop.add(panel({}, right, up, 1), prop.textured(4, [](float u, float v) { return chequers(2, u, v); }));
  prop.document["samplers"][0]["magFilter"] = 9728;
  prop.document["textures"][0]["sampler"] = 0;
  const Viewer source(prop.bytes()), level = baked(prop, small_bake(100));
  const auto is_blurred = [&](float x, float y) {
    return length(level.from_front(x, y).colour - source.from_front(x, y).colour) > 4;
  };
  EXPECT_EQ(count_points(0.95F, is_blurred), 0);
}

// A tile is about as small as a texel, so all that the bake can show is its mean.
TEST(Baking, FiltersAHeavilyTiledTexture) {
  for (const float tiles : {130.0F, 170.0F, 220.0F, 250.0F, 290.0F, 400.0F}) {
    Prop prop;
    prop.add(tiled(panel({}, right, up, 1), tiles), prop.textured(16, chequer));
    const Viewer level = baked(prop, small_bake(100));
    float darkest = 255, brightest = 0;
    count_points(0.9F, [&](float x, float y) {
      const float grey = level.from_front(x, y).colour.x;
      darkest = std::min(darkest, grey), brightest = std::max(brightest, grey);
      return true;
    });
    EXPECT_LT(brightest - darkest, 20) << tiles;
  }
}

TEST(Baking, KeepsAWeakGlowBesideAStrongOne) {
  Prop prop;
  json neon = paint(black), screen = neon;
  neon["emissiveFactor"] = {1, 1, 0};
  neon["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] = 500;
  prop.add(panel({1.2F, 0, 0}, right, up, 1), neon);
  screen["emissiveFactor"] = {0.3, 0.3, 0.3};
  screen["emissiveTexture"] = prop.texture(
      64, [](float u, float v) { return Rgba{static_cast<uint8_t>(255 * u), static_cast<uint8_t>(255 * v), 90, 255}; });
  prop.add(panel({}, right, up, 1), screen);
  const Viewer source(prop.bytes()), level = baked(prop, small_bake(100));
  const auto is_wrong = [&](float x, float y) {
    return length(level.from_front(x, y).emission - source.from_front(x, y).emission) > 6;
  };
  EXPECT_EQ(count_points(0.9F, is_wrong), 0);
  EXPECT_GE(level.from_front(1.2F, 0).emission.x, 255);
}

TEST(Baking, UnderMeshLeavesAValidSignBesideTiledGroundAlone) {
  Prop prop;
  prop.add(tiled(cube({0, -6, 0}, 10, 1), 2), prop.textured(32, quarters));
  prop.start_object("Sign");
  prop.add(cube({}, 1, 1), prop.textured(128, [](float u, float v) { return chequers(8, u, v); }));
  const Level lod0 = lod0_of(prop, small_bake(24, Bake::automatic));  // No room to slice the ground at its tiles.
  EXPECT_THAT(lod0.repairs, Contains(HasSubstr("for some materials, as its UVs are tiled")));
  const Viewer source(prop.bytes()), level(lod0.bytes);
  const auto map_of_sign = [](const Viewer& viewer) {
    return viewer.model().images.at(viewer.from_front(0, 0).material->texture.image).bytes;
  };
  EXPECT_TRUE(map_of_sign(level) == map_of_sign(source));
  EXPECT_LT(length(level.from_front(-4, -2).colour - source.from_front(-4, -2).colour), 6);
}

TEST(Baking, HasACureForMapsThatAreTooSmall) {
  Prop prop;
  prop.add(tiled(cube({}, 1, 1), 2), prop.textured(32, quarters));
  Settings settings = small_bake(12, Bake::automatic);
  settings.texture = 16;
  const Level lod0 = lod0_of(prop, settings);
  ASSERT_FALSE(passes(lod0.scores, settings));
  EXPECT_THAT(cure_for_likeness(Viewer(prop.bytes()).model(), lod0, settings, Remaking::all_maps),
              HasSubstr("it passes with `texture` set to 1024"));
}

TEST(Baking, GivesAnObjectTheSizeThatAnAnimationDoes) {
  for (const float scale : {0.0F, 0.001F}) {
    Prop prop;
    prop.add(ball({3, 0, 0}, 1, 30), paint(white));
    prop.start_object("Flash");
    prop.add(tiled(ball({}, 1, 30), 2), prop.textured(32, quarters));
    prop.document["nodes"][1]["scale"] = {scale, scale, scale};
    prop.animate(1, "scale", prop.accessor(std::vector{Vec3{scale, scale, scale}, Vec3{1, 1, 1}}, "VEC3"));
    const Level lod0 = lod0_of(prop, small_bake(600));
    const Viewer source(prop.bytes(), true), level(lod0.bytes, true);
    const auto is_true = [&](float x, float y) {
      return length(level.from_front(x, y).colour - source.from_front(x, y).colour) < 60;
    };
    EXPECT_GT(count_points(1.3F, is_true), 360) << scale;
    EXPECT_EQ(level.model().materials.size(), 1) << scale;
    EXPECT_THAT(check_for_roblox(source.model(), source.model().shape, small_bake(5000, Bake::never)).warnings,
                testing::ElementsAre(HasSubstr("set `bake` to auto")));
  }
}

// The cut moves each face much further than they are apart.
TEST(Baking, KeepsTheSidesOfAThinWallApart) {
  Prop prop;
  prop.add(panel({0, 0, 0.002F}, right, up, 40, 0.03F), paint(red));
  prop.add(inside_out(panel({}, right, up, 40, 0.03F)), paint(blue));
  const Viewer level = baked(prop, small_bake(120));
  EXPECT_EQ(count_points(0.9F, [&](float x, float y) { return steps_between(level.from_front(x, y).colour, red) > 8; }),
            0);
  EXPECT_EQ(count_points(0.9F, [&](float x, float y) { return steps_between(level.from_back(x, y).colour, blue) > 8; }),
            0);
}

TEST(Baking, ShowsTheOuterOfTwoCloseLayers) {
  Prop prop;
  Mesh coat = ball({}, 1.01F, 60, 0.1F);
  coat.indices.resize(coat.indices.size() / 2);
  prop.add(ball({}, 1, 60, 0.1F), paint(red));
  prop.add(coat, paint(blue));
  const Viewer level = baked(prop, small_bake(400));
  EXPECT_EQ(count_points(1.1F, [&](float x, float y) { return steps_between(level.from_back(x, y).colour, blue) > 8; }),
            0);
  EXPECT_EQ(count_points(1.1F, [&](float x, float y) { return steps_between(level.from_front(x, y).colour, red) > 8; }),
            0);
}

TEST(Baking, KeepsCutOutsAndGlass) {
  Prop prop;
  prop.add(ball({}, 0.5F, 30, 0.1F), paint(red));
  json fence = prop.textured(32, [](float u, float /*v*/) { return u < 0.5F ? green : Rgba{}; });
  fence.update({{"alphaMode", "MASK"}, {"doubleSided", true}});
  prop.add(panel({1.2F, 0, 0}, right, up, 8), fence);
  json glass = paint({30, 60, 220, 102});
  glass["alphaMode"] = "BLEND";
  prop.add(panel({-1.2F, 0, 0}, right, up, 8), glass);

  const Viewer level = baked(prop, small_bake(300));
  const Spot solid = level.from_front(0, 0), slat = level.from_back(0.95F, 0), pane = level.from_front(-1.2F, 0);
  ASSERT_TRUE(solid.material && slat.material && pane.material);
  EXPECT_EQ(solid.material->alpha, Alpha::opaque);
  EXPECT_EQ(slat.material->alpha, Alpha::cut_out);
  EXPECT_GT(slat.alpha, slat.material->alpha_cutoff);
  EXPECT_LT(steps_between(slat.colour, green), 4);
  EXPECT_LT(level.from_back(1.45F, 0).alpha, slat.material->alpha_cutoff);
  EXPECT_EQ(pane.material->alpha, Alpha::blended);
  EXPECT_NEAR(pane.alpha, 0.4, 0.01);
  EXPECT_LT(steps_between(pane.colour, blue), 4);
}

TEST(Baking, PaintsTheSmallGlassOfAnAccessoryOn) {
  Prop prop;
  prop.add(cube({}, 2, 4), paint(red));
  json glass = paint({30, 60, 220, 128});
  glass["alphaMode"] = "BLEND";
  prop.add(panel({0, 0, 1.02F}, right * 0.5F, up * 0.5F, 1), glass);
  Settings settings = small_bake(300, Bake::always, Preset::accessory);
  settings.surface = 0;  // Paint that fails its measures gives way to blending.
  const Viewer level = baked(prop, settings);
  ASSERT_EQ(level.model().parts.size(), 1);
  const Spot pane = level.from_front(0.02F, 0.05F);
  EXPECT_EQ(pane.alpha, 1);
  // Half of each is 125 where sRGB is blended, and 163 where light is.
  EXPECT_LT(steps_between(pane.colour, {144, 46, 144}), 22);
}

Rgba lace(float u, float v) {
  return chequers(4, u, v) == white ? green : Rgba{};
}

json see_through(json material, const char* mode) {
  material.update({{"alphaMode", mode}, {"doubleSided", true}});
  return material;
}

Settings as_accessory(size_t cap = 4000) {
  return small_bake(cap, Bake::automatic, Preset::accessory);
}

// Whether a ball round the origin is closed, and shows the inside of its far wall without any backs.
bool is_lined(const Level& lod0) {
  const Viewer level(lod0.bytes);
  const Spot far_side = level.look({0.03F, 0.05F, -0.6F}, {0, 0, -1});
  return far_side.material != nullptr && !far_side.material->double_sided && far_side.normal.z > 0.9F &&
         is_watertight(level.model(), level.model().shape);
}

TEST(Lining, KeepsTheFarSideOfLaceAndGlass) {
  for (const bool is_glass : {false, true}) {
    for (const bool has_candle : {false, true}) {
      SCOPED_TRACE(testing::Message() << is_glass << has_candle);
      Prop prop;
      prop.add(with_normals(ball({}, 1, has_candle ? 14 : 24)), is_glass
                                                                    ? see_through(paint({30, 60, 220, 102}), "BLEND")
                                                                    : see_through(prop.textured(64, lace), "MASK"));
      if (has_candle) prop.add(cube({}, 0.4F, 1), paint(red));
      const Level lod0 = lod0_of(prop, as_accessory(1000));
      EXPECT_TRUE(is_lined(lod0));
      EXPECT_LE(lod0.triangles, 1000);
      EXPECT_TRUE(passes(lod0.scores, as_accessory()));
    }
  }
}

TEST(Lining, IsNotForGlassThatIsPaintedOn) {
  const Vec3 gem{0, 1.3F, 0};
  Prop prop;
  prop.add(with_normals(ball({}, 1, 14)), see_through(prop.textured(64, lace), "MASK"));
  prop.add(with_normals(ball(gem, 0.1F, 6)), see_through(paint({30, 60, 220, 200}), "BLEND"));
  const Level lod0 = lod0_of(prop, as_accessory());
  ASSERT_THAT(lod0.repairs, Contains(HasSubstr("painted its glass on")));
  EXPECT_TRUE(is_lined(lod0));
  EXPECT_EQ(Viewer(lod0.bytes).look(gem, {0.6F, 0, 0.8F}).material, nullptr);
}

TEST(Lining, IsInLaterLevelsToo) {
  Prop prop;
  prop.add(with_normals(ball({}, 1, 40)), see_through(paint({30, 60, 220, 102}), "BLEND"));
  Settings settings = as_accessory(2000);
  settings.levels = 2;
  const std::vector<Level> chain = make_chain(*load_bytes(prop.bytes(), "a.glb"), settings);
  ASSERT_EQ(chain.size(), 2);
  EXPECT_TRUE(is_lined(chain[1]));
  EXPECT_NEAR(chain[1].triangles, 1000, 50);
}

TEST(Lining, IsNotForATextureThatIsClearOnlyWhereUnused) {
  Prop prop;
  prop.add(tiled(with_normals(ball({}, 1, 14)), 0.1F), see_through(prop.textured(64, lace), "MASK"));
  EXPECT_THAT(lod0_of(prop, as_accessory()).repairs, testing::Not(Contains(HasSubstr("inner faces"))));
}

Prop ball_with_clear_cap(float clear) {
  Prop prop;
  prop.add(with_normals(ball({}, 1, 28)),
           see_through(prop.textured(64, [&](float, float v) { return v < clear ? Rgba{} : green; }), "BLEND"));
  return prop;
}

TEST(Lining, IsNotForAShellThatIsNearlySolid) {
  EXPECT_THAT(lod0_of(ball_with_clear_cap(0.15F), as_accessory()).repairs,
              testing::Not(Contains(HasSubstr("inner faces"))));
}

TEST(Lining, IsDrawnBeforeTheOuterFacesOfABall) {
  const Level lod0 = lod0_of(ball_with_clear_cap(0.35F), small_bake(4000, Bake::never, Preset::accessory));
  ASSERT_TRUE(is_lined(lod0));
  const Mesh& mesh = lod0.remade->shape[0];
  std::vector<int> is_outer;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto corner = [&](size_t k) { return mesh.positions[mesh.indices[i + k]]; };
    is_outer.push_back(dot(area_vector(corner(0), corner(1), corner(2)), corner(0)) > 0 ? 1 : 0);
  }
  EXPECT_TRUE(std::ranges::is_sorted(is_outer));
}

// A viewer that writes no depth shows the last face that it draws.
TEST(Baking, OrdersABlendedAccessoryFromTheInsideOut) {
  Prop prop;
  prop.add(ball({0, 0, 1.4F}, 0.3F, 8), paint(green));
  prop.add(ball({}, 1, 12), see_through(paint({30, 60, 220, 102}), "BLEND"));
  prop.add(ball({0, 0, 0.35F}, 0.3F, 8), paint(red));
  prop.add(ball({0, 0, -0.35F}, 0.3F, 8), paint(white));
  const Viewer level = baked(prop, as_accessory());
  ASSERT_EQ(level.model().shape.size(), 1);
  const Mesh& mesh = level.model().shape[0];
  std::vector<TriangleTree::Triangle> triangles(mesh.triangles());
  for (size_t i = 0; i < mesh.indices.size(); ++i) triangles[i / 3][i % 3] = mesh.positions[mesh.indices[i]];
  const TriangleTree tree(triangles);
  for (const float side : {-1.0F, 1.0F}) {
    const auto is_misordered = [&](float x, float y) {
      std::map<float, uint32_t> drawn;
      tree.any_hit({x, y, 5 * side}, {0, 0, -side}, 10, [&](const TriangleTree::Hit& hit) {
        if (hit.is_front) drawn[hit.distance] = hit.triangle;
        return false;
      });
      return std::ranges::max_element(drawn, {}, [](const auto& face) { return face.second; }) != drawn.begin();
    };
    EXPECT_LE(count_points(0.6F, is_misordered), 8) << side;
  }
}

TEST(Baking, TakesABlendedFeatherForACutOut) {
  Prop prop;
  prop.add(cube({}, 1, 2), paint(red));
  prop.add(panel({0, 1.1F, 0}, right, up, 2), see_through(prop.textured(64, lace), "BLEND"));
  const Level lod0 = lod0_of(prop, as_accessory());
  EXPECT_THAT(lod0.repairs, testing::Not(Contains(HasSubstr("glass"))));
  EXPECT_EQ(Viewer(lod0.bytes).from_front(0, 0).material->alpha, Alpha::cut_out);
}

TEST(Baking, KeepsTheAlphaThatShowsABodysSkinTone) {
  Prop prop;
  json skin = prop.textured(32, [](float /*u*/, float /*v*/) { return Rgba{220, 30, 30, 77}; });
  skin["alphaMode"] = "BLEND";
  prop.add(cube({}, 1, 2), skin);
  const Viewer level = baked(prop, small_bake(500, Bake::always, Preset::head));
  EXPECT_NEAR(level.from_front(0.1F, 0.2F).alpha, 0.3, 0.02);
}

TEST(Baking, BlamesOnlyWhatTheModelHas) {
  const auto cure_of = [](const Prop& prop, const Settings& settings) {
    const Level lod0 = lod0_of(prop, settings);
    EXPECT_FALSE(passes(lod0.scores, settings));
    return cure_for_likeness(Viewer(prop.bytes()).model(), lod0, settings, Remaking::all_maps);
  };
  // Its cards double when they are closed, and are then cut.
  Prop fur;
  fur.add(cube({}, 0.2F, 1), paint(red));
  for (int i = 0; i < 40; ++i) {
    const auto step = static_cast<float>(i);
    fur.add(panel({std::fmod(step, 8.0F), std::floor(step / 8), 0.1F * step}, right * 0.6F, up * 0.6F, 1), paint(blue));
  }
  EXPECT_THAT(cure_of(fur, as_accessory(100)), HasSubstr("it passes with a cap of"));

  Prop glass;
  json water = paint(blue);
  water["extensions"]["KHR_materials_transmission"]["transmissionFactor"] = 1;
  glass.add(cube({}, 0.4F, 1), paint(red));
  glass.add(cube({}, 1, 1), see_through(water, "OPAQUE"));
  Settings strict = as_accessory();
  strict.surface = 0.9;
  strict.texture = 2048;
  EXPECT_THAT(cure_of(glass, strict), HasSubstr("its see-through parts"));
}

TEST(Baking, FillsTheGutters) {
  Prop prop;
  prop.add(ball({-1.5F, 0, 0}, 1, 30, 0.2F), paint(red));
  prop.add(ball({1.5F, 0, 0}, 1, 30, 0.2F), paint(blue));
  Settings settings = small_bake(400);
  settings.texture = 512;
  const Viewer level = baked(prop, settings);
  const Bitmap& map = level.map(level.model().materials.at(0).texture);
  // Small mipmaps blend in all that lies between the islands.
  EXPECT_EQ(std::ranges::count_if(map.pixels, [](Rgba texel) { return texel[0] + texel[2] < 240; }), 0);

  // A filter reads the four texels round a point.
  int strays = 0;
  const Mesh& mesh = level.model().shape.at(0);
  for (size_t vertex = 0; vertex < mesh.uvs.size(); ++vertex) {
    const auto index = [&](size_t axis, int step) {
      return std::clamp(static_cast<int>(std::floor(mesh.uvs[vertex][axis] * 512 - 0.5F)) + step, 0, 511);
    };
    for (int k = 0; k < 4; ++k) {
      const Rgba texel = map.pixels.at(index(1, k / 2) * 512 + index(0, k % 2));
      strays += std::abs(texel[0] - (mesh.positions[vertex].x < 0 ? red : blue)[0]) > 4 ? 1 : 0;
    }
  }
  EXPECT_EQ(strays, 0);
}

TEST(Baking, GivesDetailMoreTexels) {
  Prop prop;
  prop.add(panel({}, right, up, 10), paint(white));
  prop.add(panel({1.2F, 0, 0}, right, up, 10), prop.textured(128, [](float u, float v) {
    return quarters(std::fmod(16 * u, 1.0F), std::fmod(16 * v, 1.0F));
  }));
  const Viewer level = baked(prop, small_bake(100));
  EXPECT_GT(level.from_front(1.2F, 0).texels_a_unit, 1.5 * level.from_front(0, 0).texels_a_unit);
}

TEST(Baking, GivesLaterLevelsSmallerMaps) {
  const Settings settings{.cap = 2000, .levels = 3, .bake = Bake::always, .texture = 512};
  const std::vector<Level> chain = make_chain(*load_bytes(scan().bytes(), "a.glb"), settings);
  std::vector<size_t> sides;
  for (const Level& level : chain) {
    const Viewer viewer(level.bytes);
    sides.push_back(viewer.map(viewer.model().materials.at(0).texture).width);
    EXPECT_EQ(count_triangles(viewer.model().shape), level.triangles);
    EXPECT_TRUE(passes(level.scores, settings));
  }
  ASSERT_THAT(sides, testing::ElementsAre(512, 256, testing::Le(256)));
  EXPECT_LT(chain[1].bytes.size(), chain[0].bytes.size() / 2);
}

TEST(Baking, GivesTheSameBytesOnAnyThreadCountAndInstructionSet) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 2);
  const Prop prop = scan();
  const auto bytes = [&] { return lod0_of(prop, small_bake(500)).bytes; };
  const std::string expected = tbb::task_arena(2).execute(bytes);
  EXPECT_TRUE(tbb::task_arena(1).execute(bytes) == expected);
  with_each_instruction_set([&] { EXPECT_TRUE(bytes() == expected); }, baseline);
}

TEST(BakeSetting, NeverKeepsTheSourcesTexture) {
  const Prop prop = scan();
  const Level lod0 = lod0_of(prop, small_bake(500, Bake::never));
  EXPECT_FALSE(is_baked(lod0));
  EXPECT_TRUE(Viewer(lod0.bytes).model().images.at(0).bytes == Viewer(prop.bytes()).model().images.at(0).bytes);
}

TEST(BakeSetting, OnlyAlwaysBakesAModelThatIsValid) {
  Prop prop;
  prop.add(cube({}, 1, 2), prop.textured(32, quarters));
  EXPECT_THAT(lod0_of(prop, small_bake(500, Bake::automatic)).repairs, IsEmpty());
  const Level lod0 = lod0_of(prop, small_bake(500));
  EXPECT_THAT(lod0.repairs, Contains(HasSubstr("256 x 256 pixels, as `bake` is `always`")));
  EXPECT_EQ(lod0.triangles, 48);
}

TEST(BakeSetting, WithoutAPresetAutoBakesOnlyALod0ThatWouldFail) {
  const Prop prop = scan();
  Settings settings = small_bake(1500, Bake::automatic, Preset::none);
  settings.looks = settings.surface = 0;
  const Level plain = lod0_of(prop, settings);
  EXPECT_FALSE(is_baked(plain));

  settings.surface = plain.scores.surface + 0.01;
  const Level mended = lod0_of(prop, settings);
  EXPECT_TRUE(is_baked(mended));
  EXPECT_TRUE(passes(mended.scores, settings));
}

// Its artist may add the texture in Studio.
TEST(BakeSetting, AutoKeepsUvsThatHaveNoTextureYet) {
  Mesh rock = with_normals(ball({}, 1, 70, 0.2F));
  const auto is_baked_by_choice = [&] {
    Prop prop;
    prop.add(rock, paint(white));
    return is_baked(lod0_of(prop, small_bake(400, Bake::automatic)));
  };
  EXPECT_FALSE(is_baked_by_choice());
  rock.uvs.clear();
  EXPECT_TRUE(is_baked_by_choice());
}

}  // namespace
}  // namespace lodchain
