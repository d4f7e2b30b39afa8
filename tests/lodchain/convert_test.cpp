#include "lodchain/error.hpp"
#include "lodchain/formats/flatten.hpp"
#include "lodchain/formats/obj/obj.hpp"
#include "lodchain/level_files.hpp"
#include "lodchain/limits.hpp"
#include "lodchain/pose.hpp"
#include "lodchain/solid/watertight.hpp"
#include "tests/lodchain/helpers.hpp"

namespace lodchain {

namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Flatten, BakesEachInstanceAndKeepsAMirroredOneFacingOut) {
  Model model = model_of(test::torus(6));
  model.objects[0] = {"Rock", {{}, {.x{-2, 0, 0}, .offset{50, 0, 0}}}, false, {"Stone"}};
  const Model flat = flattened(model);
  ASSERT_EQ(flat.objects.size(), 2);
  EXPECT_EQ(flat.objects[1].name, "Rock.001");
  EXPECT_THAT(flat.objects[0].other_names, ElementsAre("Stone"));
  EXPECT_THAT(flat.instances_of(1), ElementsAre(Transform{}));
  EXPECT_NEAR(box_of({flat.shape[1]}).high.x, 50 - 2 * box_of(model.shape).low.x, 1e-4);
  EXPECT_EQ(check_closure(flat.shape, std::array{1U}).is_inside_out,
            check_closure(model.shape, std::array{0U}).is_inside_out);
}

TEST(Flatten, KeepsPoses) {
  Model model = model_of(test::torus(4));
  Mesh& mesh = model.shape[0];
  mesh.influences.assign(mesh.positions.size(), {{0}, {1}});
  mesh.morphs = {std::vector<Vec3>(mesh.positions.size(), {1, 2, 3})};
  model.objects[0].instances = {{{0, 100, 0}, {-100, 0, 0}, {0, 0, 100}, {1, 2, 3}}};
  model.joints.resize(1);
  model.poses = {{"lean", {{{1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {4, 0, 0}}}, {{{}}}, {{0.5F}}}};
  const Model flat = flattened(model);
  EXPECT_LT(length(posed(flat, flat.poses[0], 0, 0, 3, flat.shape[0].positions[3]) -
                   posed(model, model.poses[0], 0, 0, 3, mesh.positions[3])),
            1e-4);
}

TEST(Flatten, RefusesTooManyCopies) {
  Model model = model_of(test::torus(40));
  model.objects[0].instances.resize(10'000);
  EXPECT_THAT([&] { check_instances(model); }, testing::ThrowsMessage<MeshError>(HasSubstr("the limit is")));
}

TEST(Conversion, ToAFormatThatCannotBeWrittenIsRefused) {
  for (const char* format : {"glb", ".stl", ".fbx", ".gltf"}) {
    EXPECT_THAT([&] { level_format("hero.obj", {.format = format}); },
                testing::ThrowsMessage<MeshError>(HasSubstr(format)));
  }
  EXPECT_EQ(level_format("hero.gltf", {.format = ".gltf"}).extension, ".gltf");
}

TEST(ObjConversion, WritesSafeNamesMaterialsAndEmbeddedImages) {
  const Mesh square = test::grid_mesh(1, 1, [](float u, float v) { return Vec3{u, v, 0}; });
  Model model;
  model.objects = {{"a b\nv 9 9 9"}, {}, {}};
  model.parts = {{0, 0}, {1, 1}, {2}};
  model.shape = {square, square, square};
  model.images = {{"inside", "\x89PNG and so on"}, {"outside", "", "maps/bark.jpg"}, {"bumps"}};
  model.materials = {{.name = "wood#1", .texture{.image = 0, .uv_map{.x{0.5, 0, 0}}}},
                     {.name = "wood 1", .texture{1}, .alpha = Material::Alpha::cut_out}};
  model.joints.resize(1);
  model.v_runs_down = true;
  Reading reading{"art/hero.obj"};
  const auto writer = obj::writer_for(model, reading);
  EXPECT_THAT(reading.notes, ElementsAre(HasSubstr("without its rig, maps other than base colour;")));

  const std::string text = writer->encode(model.shape);
  EXPECT_THAT(text, AllOf(HasSubstr("\nmtllib hero.lods.mtl\no a_b_v_9_9_9\n"), HasSubstr("\no Object.001\n"),
                          HasSubstr("\nusemtl wood_1.001\n"), HasSubstr("\nusemtl Material\n")));
  const Mesh first = load_bytes(text)->model.shape[0];
  for (size_t i = 0; i < first.uvs.size(); ++i) {
    EXPECT_EQ(first.uvs[i], (Vec2{first.positions[i].x / 2, 1 - first.positions[i].y}));
  }
  const std::vector<Companion> companions = writer->companions();
  ASSERT_EQ(companions.size(), 2);
  EXPECT_EQ(companions[0].suffix, "tex0.png");
  EXPECT_EQ(companions[0].bytes, model.images[0].bytes);
  EXPECT_THAT(companions[1].bytes, AllOf(HasSubstr("map_Kd hero.lods.tex0.png\n"), HasSubstr("map_d maps/bark.jpg\n")));
}

}  // namespace

}  // namespace lodchain
