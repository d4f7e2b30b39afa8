// Which of the files in `read` a run's workspace gets, and when.
#include "tests/support/lfs.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Inputs = Studio;

TEST_F(Inputs, BuiltInStepGetsSideFilesWhateverTheirNames) {
  maker.remove(copy_file);
  maker.write(".interlinked/actions/meshes.yml", lfs_mesh_action);
  maker.write("Shared/My Paint.mtl", "newmtl red\nKd 1 0 0\nmap_Kd -s 1 1 1 skin.png\n");
  maker.write("Shared/skin.png", "no image");
  settle("art/hero.obj", "mtllib ..\\shared\\my paint.MTL\nusemtl red\n" + hill(3));
  EXPECT_THAT(maker.runner({"runs", "log", "1"}), HasSubstr("skin.png"));

  maker.write("art/odd.materials", "newmtl red\nKd 1 0 0\n");
  settle("art/odd.obj", "mtllib odd.materials\nusemtl red\n" + hill(3));
  EXPECT_THAT(maker.runner({"runs", "log", "2"}), Not(HasSubstr("odd.materials")));
  EXPECT_THAT(hub.saved("art/odd.lod0.obj"), HasSubstr("mtllib odd."));
  EXPECT_EQ(hub.saved("art/odd.materials"), "newmtl red\nKd 1 0 0\n");
  EXPECT_THAT(statuses_of(maker), testing::ElementsAre("succeeded", "succeeded"));
}

TEST_F(Inputs, ATextureThatComesLaterCutsItsMeshAgainWhateverTheCaseOfItsFolder) {
  maker.remove(copy_file);
  maker.runner({"init", "--template", "roblox"});
  maker.write("Characters/Textures/other.png", "no image");
  maker.write("Characters/orc.mtl", "newmtl fur\nmap_Kd fur.png\n");
  settle("Characters/orc.obj", "mtllib orc.mtl\nusemtl fur\n" + hill(3));
  settle("Characters/Textures/fur.png", "no image");
  EXPECT_THAT(maker.runner({"runs", "log", "2"}), HasSubstr("Characters/orc.obj: 2048 triangles"));
}

TEST_F(Inputs, ScriptsSeeTheCommitInAWorkspaceThatWasKept) {
  maker.write(copy_file, R"(on: {push: {paths: [in/a]}}
needs: {read: [in/**], write: [out]}
steps:
  - run: |
      echo $(ls -A . in) $(cat in/a in/b) > out
      touch in/scratch
)");
  maker.write("in/large", std::string(2 << 20, 'x'));
  maker.write("in/b", "b");
  maker.write("in/gone", "");
  settle("in/a", "1");
  maker.remove("in/gone");
  settle("in/a", "2");
  EXPECT_EQ(hub.saved("out"), ".: .interlinked in in: a b large 2b\n");
}

}  // namespace
}  // namespace test
