// Against the reference material, where it lies beside the checkout.
#include <nlohmann/json.hpp>

#include "lodchain/error.hpp"
#include "lodchain/files.hpp"
#include "runner/os/os.hpp"
#include "tests/lodchain/helpers.hpp"
#include "tests/support/scratch.hpp"

namespace lodchain {
namespace {

namespace fs = std::filesystem;

void check_case(const std::string& text, const nlohmann::json& expected) {
  std::vector<Model> chain;
  try {
    chain = chain_of(text);
  } catch (const MeshError& error) {
    EXPECT_THAT(expected["expect"].get<std::string>(), testing::EndsWith("refuse")) << error.what();
    if (!text.contains("git-lfs")) {
      EXPECT_EQ(error.line(), expected.value("line", 0U));
    }
    return;
  }
  ASSERT_NE(expected["expect"], "refuse");
  EXPECT_GE(chain.size(), expected.value("min_levels", 1U));
  EXPECT_LE(count_triangles(chain[0].shape), Settings{}.cap);
  if (expected["triangles"] > Settings{}.cap) return;
  EXPECT_EQ(count_triangles(chain[0].shape), expected["triangles"]);
  EXPECT_NEAR(area_of(chain[0].shape) / expected["area"].get<double>(), 1, 1e-3);
}

TEST(Reference, ObjCasesGetTheirExpectedResults) {
  const auto script = test::reference_file("obj_cases.py");
  if (!script) GTEST_SKIP() << "the reference material is absent";
  const test::Scratch scratch;
  ASSERT_TRUE(runner::os::run({.arguments = {"/usr/bin/python3", *script, scratch.path()}}).ok());
  const auto cases = nlohmann::json::parse(read_bytes(scratch / "expected.json"));
  for (const auto& [name, expected] : cases.items()) {
    SCOPED_TRACE(name);
    check_case(read_bytes(scratch / name), expected);
  }
}

TEST(Reference, ObjModelsKeepTheirPartsWithinTheCap) {
  const auto folder = test::reference_file("meshes/obj");
  if (!folder) GTEST_SKIP() << "the reference material is absent";
  for (const auto& entry : fs::recursive_directory_iterator(*folder)) {
    const fs::path& file = entry.path();
    if (file.extension() != ".obj") continue;
    SCOPED_TRACE(file.filename());
    const Model source = load_bytes(read_bytes(file), file)->model;
    for (const Model& level : chain_of(read_bytes(file), {}, file)) {
      EXPECT_LE(count_triangles(level.shape), Settings{}.cap);
      ASSERT_EQ(level.parts.size(), source.parts.size());
      for (size_t i = 0; i < source.parts.size(); ++i) {
        EXPECT_EQ(level.objects[level.parts[i].object].name, source.objects[source.parts[i].object].name);
        EXPECT_EQ(level.parts[i].material, source.parts[i].material);
        EXPECT_EQ(level.shape[i].uvs.empty(), source.shape[i].uvs.empty());
        EXPECT_EQ(level.shape[i].normals.empty(), source.shape[i].normals.empty());
      }
    }
  }
}

TEST(Reference, LooksIsIfilesMeasure) {
  const auto script = test::reference_file("ifile/looks.mjs");
  if (!script) GTEST_SKIP() << "the reference material is absent";
  for (const char* name : {"meshes/plain/teapot.obj", "meshes/obj/knight/knight.obj"}) {
    const fs::path file = test::reference_file(name).value();
    const test::Scratch scratch;
    std::vector<std::string> command{"node", *script, file};
    const auto chain = make_chain(*load_bytes(read_bytes(file), file), {});
    for (const Level& level : chain) {
      write_new_file(command.emplace_back(scratch / std::to_string(level.triangles)), level.bytes);
    }
    std::istringstream report(runner::os::run({.arguments = command}).output);
    for (const Level& level : chain) {
      std::string ignored;
      double looks = 0;
      report >> ignored >> ignored >> looks;
      EXPECT_NEAR(level.scores.looks, looks, 0.001) << name << ' ' << level.triangles;
    }
  }
}

}  // namespace
}  // namespace lodchain
