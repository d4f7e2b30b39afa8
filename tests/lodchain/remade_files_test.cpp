// The files of models that were repaired, baked or scaled, in each format.
#include <fstream>

#include "lodchain/files.hpp"
#include "lodchain/formats/normals.hpp"
#include "lodchain/formats/scaling.hpp"
#include "lodchain/image/decode.hpp"
#include "lodchain/image/png.hpp"
#include "lodchain/loading.hpp"
#include "lodchain/ownership.hpp"
#include "lodchain/pose.hpp"
#include "lodchain/remade.hpp"
#include "tests/lodchain/gltf_helpers.hpp"
#include "tests/support/scratch.hpp"

namespace lodchain {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string png_of(Rgba colour) {
  return encode_png({2, 2, std::vector(4, colour)});
}

void add_texture(Glb& glb, Rgba colour) {
  glb.document["textures"].push_back({{"source", glb.document["images"].size()}});
  glb.document["images"].push_back({{"bufferView", glb.view(png_of(colour))}, {"mimeType", "image/png"}});
}

// Its maps are numbered by their red.
Glb painted_ring() {
  Glb glb(with_normals(test::torus(6)));
  for (uint8_t red = 0; red < 5; ++red) add_texture(glb, {red, 0, 0, 255});
  glb.primitive()["attributes"]["TEXCOORD_1"] = glb.primitive()["attributes"]["TEXCOORD_0"];
  glb.primitive()["material"] = 1;
  glb.document.update(json::parse(R"({
    "extensionsUsed": ["KHR_materials_clearcoat", "KHR_materials_unlit", "KHR_materials_emissive_strength",
                       "KHR_texture_transform", "KHR_materials_transmission"],
    "materials": [{"extensions": {"KHR_materials_unlit": {}}}, {"name": "Paint", "extras": {"a": 1},
      "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 1}, "roughnessFactor": 0.5,
                               "metallicRoughnessTexture": {"index": 1, "texCoord": 1}},
      "normalTexture": {"index": 2, "texCoord": 1, "scale": 2, "extensions": {"KHR_texture_transform": {"scale": [3, 3]}}},
      "occlusionTexture": {"index": 3}, "emissiveFactor": [1, 0.5, 0],
      "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": {"index": 4, "texCoord": 1}},
                     "KHR_materials_emissive_strength": {"emissiveStrength": 4},
                     "KHR_materials_transmission": {"transmissionFactor": 0.25}}}]})"));
  return glb;
}

// An elbow with normals, and a morph target that leans it and that an animation applies.
Glb leaning_elbow() {
  Glb glb = elbow();
  const Mesh tube = load_bytes(glb.bytes(), "a.glb")->model.shape[0];
  std::vector<Vec3> normals, moves;
  for (const Vec3 p : tube.positions) normals.push_back(unit_or({p.x, 0, p.z}, {})), moves.push_back({p.y, 0, 0});
  glb.primitive()["attributes"]["NORMAL"] = glb.accessor(normals, "VEC3");
  glb.primitive()["targets"][0] = {{"POSITION", glb.accessor(moves, "VEC3")},
                                   {"NORMAL", glb.accessor(std::vector(moves.size(), Vec3{}), "VEC3")}};
  glb.document["meshes"][0]["extras"]["targetNames"] = {"Lean"};
  glb.document["nodes"][0]["name"] = "Arm";
  json& animation = glb.document["animations"][0];
  const json times = animation["samplers"][0]["input"];
  animation["samplers"].push_back({{"input", times}, {"output", glb.accessor(std::vector<float>{0, 1}, "SCALAR")}});
  animation["samplers"].push_back(
      {{"input", times}, {"output", glb.accessor(std::vector(2, Vec3{0, 1.5F, 0}), "VEC3")}});
  animation["channels"].push_back({{"sampler", 1}, {"target", {{"node", 0}, {"path", "weights"}}}});
  for (const char* path : {"translation", "scale"}) {
    animation["channels"].push_back({{"sampler", 2}, {"target", {{"node", 2}, {"path", path}}}});
  }
  return glb;
}

// With a new material that has every map, as a bake gives it.
Model baked(const Model& source) {
  Model model = remade_with(source, source.shape);
  model.images = {{"colour", png_of({200, 9, 9, 128})},
                  {"packed", png_of({10, 20, 30, 255})},
                  {"normal", png_of({128, 128, 255, 255})}};
  model.materials = {{.name = "Baked", .texture = {0}, .alpha = Material::Alpha::cut_out}};
  model.materials[0].lighting = {
      .metalness = 1, .normal_map = {2}, .occlusion_map = {1}, .roughness_map = {{1}}, .metalness_map = {{1}}};
  for (Part& part : model.parts) part.material = 0;
  return model;
}

class RemadeLevels : public testing::Test {
 protected:
  std::string checked(std::string glb) {
    std::ofstream(files_.emplace_back(scratch / (std::to_string(files_.size()) + ".glb"))) << glb;
    return glb;
  }
  std::string write(const LevelWriter& writer, const Model& level) {
    return checked(writer.encode_remade({&level, 1}).levels.at(0));
  }
  void TearDown() override {
    if (!files_.empty()) {
      EXPECT_EQ(validator_errors(files_).value_or(""), "");
    }
  }

  test::Scratch scratch;

 private:
  std::vector<std::filesystem::path> files_;
};

TEST(GltfLighting, HasEveryMapOfTheMeshsUvSet) {
  const auto source = load_bytes(painted_ring().bytes(), "a.glb");
  EXPECT_TRUE(source->model.materials[0].lighting.is_unlit);
  const Lighting& lighting = source->model.materials[1].lighting;
  EXPECT_EQ(lighting.roughness_map.texture.image, 1);
  EXPECT_EQ(lighting.roughness, 0.5F);
  EXPECT_EQ(lighting.normal_map.uv_map.x.x, 3);
  EXPECT_EQ(lighting.normal_scale, 2);
  EXPECT_EQ(lighting.occlusion_map.image, no_index);
  EXPECT_EQ(lighting.emission, (Vec3{4, 2, 0}));
  EXPECT_EQ(lighting.transmission, 0.25F);
}

TEST(GltfRest, IsSetOnlyWhereItIsNotTheBindPose) {
  Glb glb = leaning_elbow();
  EXPECT_FALSE(load_bytes(glb.bytes(), "a.glb")->model.rest);
  glb.document["meshes"][0]["weights"] = {0.5};
  EXPECT_TRUE(load_bytes(glb.bytes(), "a.glb")->model.rest);
  glb = elbow();
  glb.document["nodes"][2]["rotation"] = {0, 0, 0.6, 0.8};
  EXPECT_TRUE(load_bytes(glb.bytes(), "a.glb")->model.rest);
}

TEST_F(RemadeLevels, KeepAMaterialWithItsExtensionsAndDropWhatIsUnused) {
  const auto source = load_bytes(painted_ring().bytes(), "a.glb");
  Model level = remade_with(source->model, source->model.shape);
  level.images[0].bytes = png_of({77, 0, 0, 255});
  level.materials[1].texture.uv_map.offset.x = 0.5;
  const std::string file = write(*source, level);
  const json document = document_of(file), material = document["materials"].at(0);
  EXPECT_EQ(document["materials"].size(), 1);
  EXPECT_EQ(document["images"].size(), 4);
  EXPECT_EQ(material["extras"]["a"], 1);
  EXPECT_THAT(document.dump(), testing::AllOf(Not(HasSubstr("texCoord")), Not(HasSubstr("TEXCOORD_1")),
                                              Not(HasSubstr("unlit")), Not(HasSubstr("occlusion"))));
  const json& coat = material["extensions"]["KHR_materials_clearcoat"].at("clearcoatTexture");
  EXPECT_EQ(coat["extensions"]["KHR_texture_transform"]["offset"][0], 0.5);
  const Model back = load_bytes(file, "a.glb")->model;
  EXPECT_EQ(back.images.at(back.materials[0].texture.image).bytes, level.images[0].bytes);
  EXPECT_EQ(back.materials[0].texture.uv_map.offset.x, 0.5);

  level.images[4].origin = no_index;
  EXPECT_THAT(write(*source, level), Not(HasSubstr("clearcoatTexture")));
}

TEST_F(RemadeLevels, HaveNewMapsAsTheyAreAndTangents) {
  const auto source = load_bytes(painted_ring().bytes(), "a.glb");
  Model level = baked(source->model);
  level.shape[0].tangents.assign(level.shape[0].positions.size(), {0, 1, 0, -1});
  const Model back = load_bytes(write(*source, level), "a.glb")->model;
  const Lighting& lighting = back.materials.at(0).lighting;
  EXPECT_EQ(back.images.size(), 3);
  EXPECT_EQ(back.images.at(lighting.roughness_map.texture.image).bytes, level.images[1].bytes);
  EXPECT_EQ(lighting.occlusion_map.image, lighting.roughness_map.texture.image);
  EXPECT_EQ(back.shape[0].tangents.at(0)[3], -1);
}

TEST_F(RemadeLevels, GiveEachPieceOfAnObjectItsSkinAndMorphs) {
  const auto source = load_bytes(leaning_elbow().bytes(), "a.glb");
  Model level = remade_with(source->model, source->model.shape);
  level.objects.resize(3, level.objects[0]);
  level.objects[2].name = "Arm_2";
  level.parts.push_back({2});
  level.shape.push_back(level.shape[0]);
  const std::string file = write(*source, level);
  const Model back = load_bytes(file, "a.glb")->model;
  ASSERT_EQ(back.objects.size(), 2);
  EXPECT_EQ(back.objects[1].name, "Arm_2");
  const auto last = static_cast<uint32_t>(back.shape[0].positions.size() - 1);
  for (size_t part = 0; part < 2; ++part) {
    const Vec3 tip = back.shape[part].positions[last];
    EXPECT_EQ(posed(back, back.poses.at(0), part, 0, last, tip),
              posed(source->model, source->model.poses.at(0), 0, 0, last, tip));
  }
  const json mesh = document_of(file)["meshes"][1];
  EXPECT_EQ(mesh["extras"]["targetNames"][0], "Lean");
  EXPECT_TRUE(mesh["primitives"][0]["targets"][0].contains("NORMAL"));

  // The side that faces +X is tilted by about 45 degrees.
  const Mesh& tube = level.shape[0];
  const size_t side = std::ranges::find(tube.positions, Vec3{0.2F, 1, 0}) - tube.positions.begin();
  EXPECT_NEAR(MorphNormals(tube).changes(tube.morphs[0]).at(side).y, -std::sqrt(0.5), 0.03);
}

TEST_F(RemadeLevels, OfARigidObjectHaveNoRig) {
  const auto source = load_bytes(leaning_elbow().bytes(), "a.glb");
  Model level = remade_with(source->model, source->model.shape);
  level.shape[0].influences.clear();
  level.objects[0].origin = no_index;
  const json document = document_of(write(*source, level));
  EXPECT_EQ(document["nodes"], json::parse(R"([{"name": "Arm", "mesh": 0}])"));
  EXPECT_FALSE(document.contains("skins") || document.contains("animations"));
  EXPECT_EQ(document["accessors"].size(), 4);
  EXPECT_EQ(document["bufferViews"].size(), 4);
}

TEST_F(RemadeLevels, KeepTheNodesOfAMeshThatIsGone) {
  Glb glb = leaning_elbow();
  glb.add_mesh(test::torus(4));
  glb.document["nodes"][2]["mesh"] = 1;
  const auto source = load_bytes(glb.bytes(), "a.glb");
  const json document = document_of(write(*source, remade_with(source->model, {{}, source->model.shape[1]})));
  EXPECT_EQ(document["nodes"][0], json({{"name", "Arm"}}));
  EXPECT_EQ(document["animations"][0]["channels"].size(), 3);
  EXPECT_FALSE(document.contains("skins"));
}

TEST_F(RemadeLevels, InObjShareOneLibraryThatSparesAPersonsFiles) {
  write_new_file(scratch / "a.obj", "o My ring\n" + test::obj_text(test::torus(6)));
  Reading reading{scratch / "a.obj"};
  reading.is_taken = [](const Companion& companion) { return companion.suffix == "tex0.png"; };
  const LoadedMesh loaded(reading, {});
  ASSERT_EQ(loaded.writer().remaking(), Remaking::colour_maps);
  std::vector<Model> levels(2, baked(loaded.model()));
  levels[1].images[0].bytes = png_of({1, 2, 3, 255});
  const RemadeFiles files = loaded.writer().encode_remade(levels);
  const std::string& library = files.companions.back().bytes;
  for (const auto& [suffix, bytes] : files.companions) {
    EXPECT_NE(suffix, "tex0.png");
    EXPECT_TRUE(is_companion("a.lods." + suffix) && is_generated(bytes, library)) << suffix;
    write_new_file(scratch / ("a.lods." + suffix), bytes);
  }
  for (size_t i = 0; i < levels.size(); ++i) {
    const Model back = load_bytes(files.levels[i], scratch / "a.lod0.obj")->model;
    const Material& material = back.materials.at(0);
    const auto pixel = [&](const Texture& map) {
      return decode_image(back.images.at(map.image).bytes, {64})->pixels[0];
    };
    EXPECT_EQ(back.objects[0].name, "My ring");
    EXPECT_EQ(back.images.at(material.texture.image).bytes, levels[i].images[0].bytes);
    EXPECT_THAT(pixel(material.lighting.roughness_map.texture), ElementsAre(20, 20, 20, 255));
    EXPECT_THAT(pixel(material.lighting.metalness_map.texture), ElementsAre(30, 30, 30, 255));
    EXPECT_THAT(pixel(material.lighting.normal_map), ElementsAre(128, 128, 255, 255));
  }
}

TEST_F(RemadeLevels, InObjNameTheSourcesLibraryWhileTheyCan) {
  write_new_file(scratch / "a.mtl", "newmtl m\nKd 1 0 0\n");
  write_new_file(scratch / "a.obj", "mtllib a.mtl\nusemtl m\n" + test::obj_text(test::torus(6)));
  Reading reading{.file = scratch / "a.obj", .may_save = [](std::string_view suffix) { return suffix == "mtl"; }};
  const LoadedMesh loaded(reading, {});
  EXPECT_EQ(loaded.writer().remaking(), Remaking::shape);
  const Model level = remade_with(loaded.model(), loaded.model().shape);
  const RemadeFiles files = loaded.writer().encode_remade({&level, 1});
  EXPECT_THAT(files.levels[0], testing::AllOf(HasSubstr("\nmtllib a.mtl\n"), HasSubstr("\nusemtl m\n")));
  EXPECT_TRUE(files.companions.empty());
}

TEST_F(RemadeLevels, InAMeshFileKeepTheRig) {
  write_new_file(scratch / "a.glb", elbow().bytes());
  Reading reading{scratch / "a.glb"};
  const LoadedMesh loaded(reading, {.format = ".mesh"});
  const auto source = load_bytes(loaded.writer().encode(loaded.model().shape), "a.mesh");
  const Model level = remade_with(source->model, source->model.shape);
  EXPECT_EQ(source->encode_remade({&level, 1}).levels.at(0), source->encode(source->model.shape));

  scale_to_size(*source, 6);
  const Model back = load_bytes(source->encode(source->model.shape), "a.mesh")->model;
  EXPECT_NEAR(box_of(back.shape).extent(), 6, 1e-5);
  EXPECT_NEAR(back.joints.at(1).bind.offset.y, 3, 1e-5);
}

TEST_F(RemadeLevels, AreScaledInEveryPose) {
  Glb glb = leaning_elbow();
  glb.document["meshes"][0]["primitives"].push_back(glb.primitive());
  glb.document["meshes"][0]["primitives"][1]["mode"] = 0;
  const auto source = load_bytes(glb.bytes(), "a.glb");
  const Model before = source->model;
  EXPECT_THAT(scale_to_size(*source, 6), HasSubstr("scaled by 3:"));
  const Model level = remade_with(source->model, source->model.shape);
  for (const std::string& file : {checked(source->encode(source->model.shape)), write(*source, level)}) {
    const Model back = load_bytes(file, "a.glb")->model;
    EXPECT_FALSE(back.rest);
    const auto last = static_cast<uint32_t>(back.shape[0].positions.size() - 1);
    const auto tip = [&](const Model& one) {
      return posed(one, one.poses.at(0), 0, 0, last, one.shape[0].positions[last]);
    };
    EXPECT_LT(length(tip(back) - tip(before) * 3), 1e-4);
    EXPECT_LT(length(tip(source->model) - tip(before) * 3), 1e-4);
    const json document = document_of(file);
    for (const json& primitive : document["meshes"][0]["primitives"]) {
      EXPECT_EQ(document["accessors"][primitive["attributes"]["POSITION"].get<size_t>()]["max"][1], 6);
    }
  }
}

}  // namespace
}  // namespace lodchain
