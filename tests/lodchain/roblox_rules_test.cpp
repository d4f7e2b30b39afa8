#include "lodchain/roblox_rules.hpp"

#include "lodchain/caps.hpp"
#include "tests/lodchain/helpers.hpp"

namespace lodchain {

namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Closed, and as large as `size`.
Model gem(Vec3 size, const std::string& name = "Gem") {
  Mesh mesh;
  mesh.positions = {{0, 0, 0}, {size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
  mesh.indices = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
  Model model = model_of(mesh);
  model.objects[0].name = name;
  return model;
}

// The header of a TGA file with no pixels after it.
Image image_of(int width) {
  std::string header(18, '\0');
  header[2] = 2, header[13] = static_cast<char>(width / 256), header[14] = 16, header[16] = 24;
  return {"skin", header};
}

std::vector<std::string> warnings(const Model& model, Preset preset) {
  return check_for_roblox(model, model.shape, {.preset = preset}).warnings;
}

TEST(RobloxRules, MeasuresWhatIsDrawnInStuds) {
  Model model = gem({1, 2, 3});
  model.objects[0].instances.push_back({.offset{4, 0, 0}});
  model.objects.push_back({.name = "Gem_OuterCage", .is_helper = true});
  model.parts.push_back({1});
  model.shape.push_back(gem({99, 99, 99}).shape[0]);
  EXPECT_EQ(studs_text(check_for_roblox(model, model.shape, {}).studs), "5 x 2 x 3 studs");
}

TEST(RobloxRules, ASoundMeshPassesEveryPresetThatItFits) {
  for (const Preset preset :
       {Preset::none, Preset::mesh, Preset::accessory, Preset::head, Preset::torso, Preset::arm, Preset::leg}) {
    EXPECT_THAT(warnings(gem({1, 2, 1}), preset), IsEmpty());
  }
}

TEST(RobloxRules, EachRuleHoldsFromItsPresetOn) {
  struct Case {
    Preset from;
    std::string warning;
    void (*spoil)(Model&);
  };
  for (const auto& [from, warning, spoil] : std::vector<Case>{
           {Preset::none, "has 20402", [](Model& m) { m.shape = {test::torus(101)}; }},
           {Preset::none, "2048 studs", [](Model& m) { m.objects[0].instances[0].x = {5000, 0, 0}; }},
           {Preset::none, "one has 5", [](Model& m) { m.most_influences = 5; }},
           {Preset::none, "`skin` is 8192 x 16", [](Model& m) { m.images = {image_of(8192)}; }},
           {Preset::mesh, "PNG, JPEG", [](Model& m) { m.images = {{"skin", "RIFF....WEBP"}}; }},
           {Preset::mesh, "`Gem` has 2 materials",
            [](Model& m) { m.materials.resize(2), m.parts = {{0, 0}, {0, 1}}, m.shape.push_back(m.shape[0]); }},
           {Preset::mesh, "reaches -3", [](Model& m) { m.shape[0].uvs.assign(4, {-3, 1}); }},
           {Preset::mesh, "one UV set", [](Model& m) { m.uv_sets = 2; }},
           {Preset::mesh, "is flat", [](Model& m) { m = gem({1, 1, 0}); }},
           {Preset::mesh, "root bone",
            [](Model& m) { m.joints = {{"Root"}}, m.shape[0].influences.assign(4, {{}, {1}}); }},
           {Preset::accessory, "`skin` is 4096 x 16", [](Model& m) { m.images = {image_of(4096)}; }},
           {Preset::accessory, "3 edges at holes", [](Model& m) { m.shape[0].indices.resize(9); }},
           {Preset::accessory, "inside out", [](Model& m) { std::ranges::reverse(m.shape[0].indices); }},
           {Preset::accessory, "too large", [](Model& m) { m = gem({9, 1, 7}); }},
           {Preset::accessory, "single mesh", [](Model& m) { m.objects[0].instances.resize(2); }},
           {Preset::accessory, "no vertex colours", [](Model& m) { m.shape[0].colours.assign(4, {1, 0, 0, 1}); }},
           {Preset::accessory, "must have no skin",
            [](Model& m) { m.joints = {{"Bone"}}, m.shape[0].influences.assign(4, {{}, {1}}); }},
           {Preset::accessory, "must have a skin",
            [](Model& m) { m.objects.push_back({.name = "Gem_OuterCage", .is_helper = true}); }},
           {Preset::accessory, "4000 triangles for an accessory", [](Model& m) { m.shape = {test::torus(50)}; }},
           {Preset::body, "must have a skin", [](Model&) {}},
           {Preset::body, "too small for a body", [](Model&) {}},
           {Preset::body, "lacks UpperTorso_Geo", [](Model& m) { m.objects[0].name = "Head_Geo"; }},
           {Preset::body, "too large for a head", [](Model& m) { m = gem({1, 3, 1}, "Head_Geo"); }}}) {
    Model model = gem({1, 2, 1});
    spoil(model);
    EXPECT_THAT(warnings(model, from), Contains(HasSubstr(warning)));
    if (from == Preset::none) continue;
    EXPECT_THAT(warnings(model, static_cast<Preset>(static_cast<int>(from) - 1)), IsEmpty());
  }
}

TEST(RobloxRules, AMeshFileIsJudgedAsOneMesh) {
  Model model = model_of(test::torus(80));
  model.objects.resize(2);
  model.parts.push_back({1});
  model.shape.push_back(model.shape[0]);
  EXPECT_THAT(warnings(model, Preset::none), IsEmpty());
  EXPECT_THAT(check_for_roblox(model, model.shape, {.format = ".mesh"}).warnings, ElementsAre(HasSubstr("has 25600")));
}

TEST(RobloxRules, TellsBodyPartsByTheEndsOfWords) {
  EXPECT_EQ(asset_of("LeftHand_Geo.001"), std::pair(Preset::arm, true));
  EXPECT_EQ(asset_of("rightlowerleg"), std::pair(Preset::leg, false));
  EXPECT_EQ(asset_of("Forearm.L"), std::pair(Preset::arm, true));
  EXPECT_EQ(asset_of("HairAccessory").first, Preset::accessory);
  for (const char* name : {"Handle", "Armour", "Headband"}) EXPECT_EQ(asset_of(name).first, Preset::body);
}

}  // namespace

}  // namespace lodchain
