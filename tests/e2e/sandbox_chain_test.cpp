#include "runner/os/os.hpp"
#include "tests/e2e/sandbox_fixture.hpp"

namespace test {
namespace {

using testing::HasSubstr;

constexpr const char* triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

TEST_P(Sandbox, RunnerLodWorksAsAScript) {
  project_.remove("in/a.txt");
  project_.write("in/good.obj", triangle);
  write_action("- {run: runner lod, each: changed}");
  const auto result = try_action();
  EXPECT_THAT(result, Ends(0, "\"1 files, 0"));
  EXPECT_THAT(copy_of(result, "in/good.lod0.obj"), HasSubstr("\nf "));
}

TEST_P(Sandbox, TheBuiltInStepCanStartTheFbxConverter) {
  const auto mesh = reference_file("meshes/fbx/Revolver.fbx");
  if (!mesh) GTEST_SKIP() << "no reference material";
  project_.write("in/gun.fbx", runner::os::read_file(*mesh));
  project_.write(".interlinked/actions/try.yml",
                 "on: {push: {paths: ['in/*.fbx']}}\nneeds: {read: [in/**], write: [in/*.lod*]}\n"
                 "steps: [{uses: lod-chain, each: changed}]");
  EXPECT_THAT(try_action(), Ends(0, "in/gun.lod0.glb"));
}

TEST_P(Sandbox, ABadMeshFailsAloneInTheBuiltInStep) {
  project_.remove("in/a.txt");
  project_.write("in/good.obj", triangle);
  project_.write("in/bad.obj", "v 0 0 0\nf 1 2 9\n");
  write_action("- {uses: lod-chain, each: changed}\n- run: mkdir out; echo later >out/a");
  const auto result = try_action();
  EXPECT_EQ(result.status, failed);
  EXPECT_THAT(result.errors, HasSubstr("in/bad.obj"));
  EXPECT_THAT(copy_of(result, "in/good.lod0.obj"), HasSubstr("\nf "));
  EXPECT_EQ(copy_of(result, "out/a"), "later\n");
}

}  // namespace
}  // namespace test
