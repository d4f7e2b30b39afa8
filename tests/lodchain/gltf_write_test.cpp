#include <fstream>

#include "lodchain/files.hpp"
#include "lodchain/formats/gltf/gltf.hpp"
#include "lodchain/image/png.hpp"
#include "lodchain/ownership.hpp"
#include "tests/lodchain/gltf_helpers.hpp"
#include "tests/support/scratch.hpp"

namespace lodchain {
namespace {

namespace fs = std::filesystem;

// Every level that a test makes goes to the validator at its end.
class GltfLevels : public testing::Test {
 protected:
  std::string keep(std::string level, const fs::path& folder = "") {
    files_.push_back(scratch_.path() / folder / (std::to_string(files_.size()) + (level[0] == '{' ? ".gltf" : ".glb")));
    std::ofstream(files_.back()) << level;
    return level;
  }

  // Returns the last level.
  std::string cut(const Model& model, const LevelWriter& writer, const fs::path& folder = "") {
    const std::vector<Level> chain = make_chain(model, writer, {.cap = 5000, .floor = 200, .levels = 3});
    for (const Level& level : chain) keep(level.bytes, folder);
    return chain.back().bytes;
  }

  std::string cut(const Glb& glb) {
    const auto source = load_bytes(glb.bytes(), "test.glb");
    return cut(source->model, *source);
  }

  void TearDown() override {
    const std::optional<std::string> errors = validator_errors(files_);
    if (!errors) GTEST_SKIP() << "scripts/setup installs gltf-validator";
    EXPECT_EQ(*errors, "");
  }

  test::Scratch scratch_;
  std::vector<fs::path> files_;
};

TEST_F(GltfLevels, ChangeOnlyGeometry) {
  Glb glb = elbow();
  const size_t vertices = glb.document["accessors"][0]["count"];
  json& attributes = glb.primitive()["attributes"];
  attributes["_HEAT"] = glb.accessor(std::vector(vertices, 2.5F), "SCALAR");
  attributes["TEXCOORD_1"] = attributes["TEXCOORD_0"];
  glb.primitive()["targets"][0]["POSITION"] = glb.accessor(std::vector(vertices, Vec3{0, 0, 0.1F}), "VEC3");
  glb.primitive()["extensions"] =
      json::parse(R"({"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}})");
  glb.document["meshes"][0]["extras"]["targetNames"] = {"Lean"};
  glb.document.update(json::parse(R"({"extras": [1, "é"], "materials": [{"name": "Red", "extras": {"a": 1}}],
    "extensionsUsed": ["KHR_materials_variants", "ACME_sound"],
    "extensions": {"KHR_materials_variants": {"variants": [{"name": "Night"}]}}})"));
  const size_t sound = glb.view("ding");
  glb.document["extensions"]["ACME_sound"]["clip"] = sound;

  const std::string level = cut(glb);
  json written = document_of(level);
  for (const char* key : {"nodes", "scenes", "skins", "animations", "materials", "extras", "extensions"}) {
    EXPECT_EQ(written[key], glb.document[key]) << key;
  }
  json& mesh = written["meshes"][0];
  EXPECT_EQ(mesh["extras"], glb.document["meshes"][0]["extras"]);
  EXPECT_EQ(mesh["primitives"][0]["extensions"], glb.primitive()["extensions"]);
  EXPECT_EQ(mesh["primitives"][0]["attributes"].size(), attributes.size());
  const size_t start = level.size() - written["buffers"][0]["byteLength"].get<size_t>();
  EXPECT_EQ(level.substr(start + written["bufferViews"][sound]["byteOffset"].get<size_t>(), 4), "ding");
  const Mesh read = load_bytes(level, "test.glb")->model.shape[0];
  EXPECT_LT(read.positions.size(), vertices);
  EXPECT_THAT(read.morphs.at(0), testing::Each(Vec3{0, 0, 0.1F}));
}

TEST_F(GltfLevels, KeepInstancesLinesAndUnusedMeshes) {
  Glb glb(test::torus(24));
  glb.add_mesh(test::torus(4));
  for (int i = 1; i < 100; ++i) {
    glb.document["nodes"][i] = {{"mesh", 0}, {"translation", {i % 10 * 4, 0, i / 10 * 4}}};
    glb.document["scenes"][0]["nodes"].push_back(i);
  }
  glb.document["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
      glb.accessor(std::vector(101, Vec3{0, 4, 0}), "VEC3");
  glb.document["extensionsUsed"] = {"EXT_mesh_gpu_instancing"};
  glb.document["meshes"][0]["primitives"][1] = {{"mode", 3}, {"attributes", {{"POSITION", 0}}}};

  const std::string level = cut(glb);
  const Model model = load_bytes(level, "test.glb")->model;
  ASSERT_EQ(model.objects.size(), 1);
  EXPECT_EQ(model.objects[0].instances.size(), 200);
  EXPECT_LT(count_triangles(model.shape), test::torus(24).triangles());
  json written = document_of(level);
  EXPECT_EQ(written["meshes"].size(), 2);
  EXPECT_EQ(written["meshes"][0]["primitives"][1], glb.document["meshes"][0]["primitives"][1]);
  EXPECT_EQ(written["accessors"][0]["count"], glb.document["accessors"][0]["count"]);
}

TEST_F(GltfLevels, DropAMeshThatHasNoTrianglesLeft) {
  Glb glb = elbow();
  glb.primitive()["targets"][0]["POSITION"] = 0;
  glb.document["animations"][0]["channels"][1] = {{"sampler", 1}, {"target", {{"node", 0}, {"path", "weights"}}}};
  const json times = glb.document["animations"][0]["samplers"][0]["input"];
  glb.document["animations"][0]["samplers"][1] = {{"input", times},
                                                  {"output", glb.accessor(std::vector{0.0F, 1.0F}, "SCALAR")}};
  glb.add_mesh(test::torus(4));
  glb.document["nodes"][1]["mesh"] = 1;
  const auto source = load_bytes(glb.bytes(), "test.glb");
  json written = document_of(keep(source->encode({Mesh{}, source->model.shape[1]})));
  EXPECT_EQ(written["meshes"].size(), 1);
  EXPECT_EQ(written["nodes"][1]["mesh"], 0);
  EXPECT_EQ(written["animations"][0]["channels"].size(), 1);
}

TEST_F(GltfLevels, AreSoundWhereTheSourceIsSloppy) {
  Glb glb = elbow();
  const size_t vertices = glb.document["accessors"][0]["count"];
  json& attributes = glb.primitive()["attributes"];
  attributes["WEIGHTS_0"] = glb.accessor(std::vector(vertices, Vec4{0.3F, 0.9F, 0.2F, -1}), "VEC4");
  attributes["NORMAL"] = glb.accessor(std::vector(vertices, Vec3{0, 0, 3}), "VEC3");
  attributes["TANGENT"] = glb.accessor(std::vector(vertices, Vec4{0, 0, 2, 0}), "VEC4");
  attributes["COLOR_0"] = glb.accessor(std::vector(vertices, Vec3{2, NAN, -1}), "VEC3");
  glb.document["animations"][0]["samplers"][0]["output"] =
      glb.accessor(std::vector<Vec4>{{0, 0, 0, 2}, {0, 0, 1, 1}}, "VEC4");
  glb.document["nodes"][2].update({{"rotation", {0, 0, 0, 2}}, {"children", json::array()}});
  glb.document["materials"][0]["extensions"]["KHR_materials_unlit"] = json::object();
  glb.document["cameras"] = json::array();
  const Model model = load_bytes(cut(glb), "test.glb")->model;
  EXPECT_NEAR(model.shape[0].influences[0].weights[0], 0.9 / 1.4, 1e-6);
}

TEST_F(GltfLevels, ShowAnyEditButOneOfLineEnds) {
  for (const std::string name : {"test.glb", "test.gltf"}) {
    const auto source = load_bytes(elbow().bytes(), name);
    std::string level = keep(source->encode(source->model.shape));
    EXPECT_EQ(level.starts_with("glTF"), name == "test.glb");
    EXPECT_FALSE(is_generated(elbow().bytes()));
    if (name == "test.gltf") level.insert(level.size() - 1, "\r");
    EXPECT_TRUE(is_generated(level));
    level[level.size() - 20] ^= 1;
    EXPECT_FALSE(is_generated(level));
  }
}

TEST_F(GltfLevels, ComeFromOtherFormatsWhole) {
  Model model = load_bytes(elbow(100).bytes(), "test.glb")->model;
  model.v_runs_down = false;
  model.origin = {1e6, 0, 0};
  // One red pixel as a TGA, and a black one to mask it.
  model.images = {{"red", std::string("\0\0\2\0\0\0\0\0\0\0\0\0\1\0\1\0\x18\0\0\0\xFF", 21)},
                  {"black", encode_png({1, 1, {{0, 0, 0, 255}}})}};
  model.materials = {{.name = "\xFF", .texture = {0, {}, {}, {.x = {2, 0, 0}}}, .mask = {1}}};
  model.parts[0].material = 0;
  Reading reading;
  const auto writer = gltf::writer_for(model, reading);
  cut(model, *writer);
  const Model back = load_bytes(writer->encode(model.shape), "test.glb")->model;
  EXPECT_EQ(back.shape[0].uvs[0][1], 1 - model.shape[0].uvs[0][1]);
  EXPECT_LT(length(back.objects[0].instances[0](back.shape[0].positions.back()) - Vec3d{1e6 + 0.2, 2, 0}), 1e-4);
  EXPECT_EQ(back.joints.at(1).name, "Lower");
  EXPECT_EQ(back.materials.at(0).texture.uv_map.x.x, 2);
  EXPECT_EQ(back.images.at(0).bytes, encode_map({1, 1, {{255, 0, 0, 0}}}));
}

TEST_F(GltfLevels, OfRealModelsAreValid) {
  const auto meshes = test::reference_file("meshes");
  if (!meshes) GTEST_SKIP();
  for (const auto& entry : fs::recursive_directory_iterator(*meshes / "gltf")) {
    const fs::path copy = scratch_.path() / entry.path().lexically_relative(*meshes);
    fs::create_directories(copy.parent_path());
    if (entry.is_regular_file()) fs::create_symlink(fs::absolute(entry.path()), copy);
  }
  for (const auto& entry : fs::recursive_directory_iterator(*meshes)) {
    const fs::path name = entry.path().lexically_relative(*meshes);
    if (!format_of(name) || (*name.begin() != "gltf" && *name.begin() != "obj")) continue;
    Reading reading{entry.path()};
    const auto source = format_of(name)->load(read_bytes(entry.path()), reading);
    if (*name.begin() == "obj") {
      cut(source->model, *gltf::writer_for(source->model, reading));
      continue;
    }
    cut(source->model, *source, name.parent_path());
    if (name.extension() != ".gltf") continue;
    reading.level_extension = ".glb";
    keep(gltf::load(read_bytes(entry.path()), reading)->encode(source->model.shape));
  }
}

}  // namespace
}  // namespace lodchain
