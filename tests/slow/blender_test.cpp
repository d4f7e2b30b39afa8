// The pipeline of examples/blender, with the real Blender in the sandbox.
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

using Blender = Studio;

TEST_F(Blender, ExportIsCutAndGoesWithItsSource) {
  if (!runner::os::find_program("blender")) GTEST_SKIP() << "`scripts/setup --all` installs Blender";
  maker.remove(".interlinked");
  fs::copy(fs::path(SOURCE_FOLDER) / "examples/blender", maker.path(), fs::copy_options::recursive);
  EXPECT_THAT(maker.try_runner({"check"}).text(), Not(HasSubstr("warning")));
  fs::create_directory(maker / "Models");
  const Result made = maker.run({"blender", "--background", "--factory-startup", "--python-expr", R"(import bpy, os
bpy.data.objects["Cube"].modifiers.new("smooth", "SUBSURF").levels = 4
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("Models/old ball.blend")))"});
  ASSERT_TRUE(made.ok()) << made;
  settle("README", "words");
  EXPECT_THAT(maker.runner({"runs", "log", "2"}), ContainsRegex("old ball.export.glb: 3072 triangles -> lod0 3072"));
  EXPECT_TRUE(maker.has("Models/old ball.export.lod1.glb"));

  maker.remove("Models/old ball.blend");
  maker.commit_and_push();
  work();
  EXPECT_THAT(hub.saved_files(), Each(Not(HasSubstr("Models/"))));
  expect_settled();
}

}  // namespace
}  // namespace test
