// Git LFS on a real Gitea.
#include "tests/support/lfs.hpp"

#include "tests/support/gitea.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

fs::path store_of(const Folder& project) {
  for (const auto& entry : fs::recursive_directory_iterator(project.home() / ".cache/runner")) {
    if (entry.path().filename() == "lfs") return entry;
  }
  return {};
}

TEST(LfsOnGitea, ChainsGoThereAndBack) {
  if (!Gitea::is_installed()) GTEST_SKIP() << Gitea::missing;
  const World world;
  const Gitea gitea(Gitea::Scheme::https);
  gitea.create("game");
  const Folder maker = gitea.clone("game", world.user("maker"));
  use_lfs(maker, {"*.obj", "*.mtl"});
  maker.git({"config", "lfs.fetchexclude", "*"});
  maker.write(".interlinked/actions/meshes.yml", lfs_mesh_action);
  maker.write("paint.mtl", "newmtl red\nKd 1 0 0\n");
  maker.write("hero.obj", "mtllib paint.mtl\nusemtl red\n" + hill(1));
  maker.commit_and_push();
  maker.runner({"start", "--once"});

  const Folder other = gitea.clone("game", world.user("other"));
  use_lfs(other);
  other.git({"lfs", "pull"});
  EXPECT_THAT(other.saved("hero.lod1.obj"), StartsWith(pointer_start));
  EXPECT_THAT(other.read("hero.lod1.obj"), HasSubstr("usemtl red"));

  const fs::path idle = store_of(maker) / "objects/idle";
  maker.write(idle.native(), "long unused");
  fs::last_write_time(idle, fs::file_time_type::clock::now() - std::chrono::days(40));
  maker.pull();
  maker.write("lost.obj", hill(2));
  maker.commit();
  maker.git({"push", "--no-verify"});
  EXPECT_EQ(maker.try_runner({"start", "--once"}).status, 1);
  EXPECT_THAT(runs_of(maker).back().reason, testing::ContainsRegex("cannot download lost.obj.*404"));
  EXPECT_FALSE(fs::exists(idle));
}

TEST(LfsOnGitea, CommitsLfsconfigNamesTheServer) {
  if (!Gitea::is_installed()) GTEST_SKIP() << Gitea::missing;
  const World world;
  const Gitea gitea;
  const Folder maker = world.clone("maker");
  gitea.sign_in(maker);
  use_lfs(maker, {"in/**", "out/**"});
  maker.git({"config", "--file", ".lfsconfig", "remote.origin.lfsurl", gitea.create("store") + "/info/lfs"});
  maker.write(copy_file, copy_action());
  maker.write("in/a", "one");
  maker.commit_and_push();
  maker.runner({"start", "--once"});
  maker.pull();
  EXPECT_THAT(maker.read("out/a"), StartsWith("one\n"));
  EXPECT_FALSE(world.hub().has("lfs/objects"));
}

}  // namespace
}  // namespace test
