// Projects that keep files in Git LFS, with a hub on this disk.
#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "tests/support/lfs.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Lfs : public Studio {
 protected:
  Lfs() { use_lfs(maker, {"in/**", "*.obj", "*.mtl", "*.png"}); }

  fs::path object_of(const std::string& name) const {
    const std::string pointer = hub.saved(name);
    const std::string oid = pointer.substr(pointer.find("sha256:") + 7, 64);
    return hub / fmt::format("lfs/objects/{}/{}/{}", oid.substr(0, 2), oid.substr(2, 2), oid);
  }
};

TEST_F(Lfs, ScriptsGetBytesAndOutputsBecomePointers) {
  maker.write("out/.gitattributes", "a[[:space:]]b filter=lfs -text\n");
  maker.write("in/plain", "two");
  settle("in/a b", "one");
  EXPECT_THAT(hub.saved("out/a b"), StartsWith(pointer_start));
  EXPECT_THAT(maker.read("out/a b"), StartsWith("one\n"));
  EXPECT_EQ(source_of("plain"), "two");

  settle("in/plain", "three");
  EXPECT_EQ(hub.git({"diff", "--name-only", "HEAD~", "HEAD"}), "out/plain");
  EXPECT_EQ(maker.git({"status", "--porcelain"}), "");
}

TEST_F(Lfs, MissingObjectOrProgramFailsBeforeAnyStep) {
  const std::string pushed = push("in/a", "one");
  fs::remove(object_of("in/a"));
  work(maker, 1);
  EXPECT_THAT(maker.runner({"runs", "log", "1"}), AllOf(HasSubstr("cannot download in/a"), Not(HasSubstr("Step 1"))));
  EXPECT_EQ(hub.tip(), pushed);

  push("in/a", "two");
  const Folder programs = maker.folder("../programs");
  fs::create_directory(programs.path());
  for (const char* name : {"git", "sh", "bwrap"})
    fs::create_symlink(runner::os::find_program(name).value_or(""), programs / name);
  auto start = maker.command({RUNNER_PROGRAM, "start", "--once"});
  start.environment["PATH"] = programs.path();
  EXPECT_EQ(runner::os::run(start).status, 1);
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("lacks the program git-lfs"));
}

TEST_F(Lfs, FailedUploadSavesNothing) {
  maker.write("out/.gitattributes", "a filter=lfs -text\n");
  const std::string pushed = push("in/a", "one");
  maker.git({"config", "lfs.pushurl", "file://" + (maker / "nowhere").string()});
  work(maker, 1);
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("cannot upload out/a"));
  EXPECT_EQ(hub.tip(), pushed);
}

TEST_F(Lfs, BuiltInStepDownloadsOnlyWhatItNeeds) {
  maker.remove(copy_file);
  maker.write(".interlinked/actions/meshes.yml", lfs_mesh_action);
  maker.write("paint.mtl", "newmtl red\nKd 1 0 0\n");
  maker.write("unused.png", "never read");
  maker.write("lost.obj", hill(1));
  maker.write("hero.lod2.obj", "# by hand\n" + hill(2));
  push("hero.obj", "mtllib paint.mtl\nusemtl red\n" + hill(3));
  for (const char* name : {"unused.png", "lost.obj"}) fs::remove(object_of(name));
  work(maker, 1);
  maker.pull();
  const std::string log = maker.runner({"runs", "log", "1"});
  EXPECT_THAT(log, AllOf(HasSubstr("cannot download lost.obj"), HasSubstr("hero.lod2.obj: left alone"),
                         Not(HasSubstr("pointer")), Not(HasSubstr("unused"))));
  EXPECT_EQ(log.find("Step 1"), log.rfind("Step 1"));
  const std::string level = maker.read("hero.lod1.obj");
  EXPECT_THAT(level, HasSubstr("usemtl red"));

  fs::remove(object_of("hero.lod1.obj"));
  settle("hero.obj", hill(4));
  EXPECT_NE(maker.read("hero.lod1.obj"), level);
  EXPECT_THAT(maker.read("hero.lod2.obj"), StartsWith("# by hand"));

  maker.remove("hero.obj");
  maker.commit_and_push();
  work();
  EXPECT_THAT(hub.saved_files(), AllOf(testing::Contains("hero.lod2.obj"), Not(testing::Contains("hero.lod1.obj"))));
}

TEST_F(Lfs, PointersFromADiskThatIgnoresCaseAreFetched) {
  maker.write(".gitattributes", "IN/*.bin filter=lfs -text\n");
  maker.write("out/.gitattributes", "*.bin filter=lfs -text\n");
  settle("in/Raw.BIN", "plain");
  EXPECT_EQ(source_of("Raw.BIN"), "plain");

  maker.git({"config", "core.ignoreCase", "true"});
  maker.write("in/Scan.BIN", "one");
  maker.git({"add", "in/Scan.BIN"});
  maker.git({"commit", "--quiet", "--message=scan"});
  maker.push();
  ASSERT_THAT(hub.saved("in/Scan.BIN"), StartsWith(pointer_start));
  work();
  maker.pull();
  EXPECT_THAT(hub.saved("out/Scan.BIN"), StartsWith(pointer_start));
  EXPECT_THAT(maker.read("out/Scan.BIN"), StartsWith("one\n"));
}

TEST_F(Lfs, WorksWhereBareRepositoriesMustBeNamed) {
  maker.write("out/.gitattributes", "a filter=lfs -text\n");
  push("in/a", "one");
  maker.git({"config", "--global", "safe.bareRepository", "explicit"});
  work();
  maker.git({"config", "--global", "--unset", "safe.bareRepository"});
  maker.pull();
  EXPECT_THAT(maker.read("out/a"), StartsWith("one\n"));
}

TEST_F(Lfs, ASideBranchCannotChooseTheServer) {
  maker.write(copy_file, copy_action("team"));
  maker.write("out/.gitattributes", "* filter=lfs -text\n.gitattributes -filter\n");
  settle("in/a", "one");
  const Folder other = world.clone("other");
  const Folder store = other.folder("../store.git");
  other.git({"init", "--quiet", "--bare", store.path()});
  other.git({"switch", "--quiet", "--create", "side"});
  other.git({"config", "--file", ".lfsconfig", "lfs.pushurl", "file://" + store.path().string()});
  other.write("in/b", "two");
  other.commit();
  other.git({"push", "--quiet", "origin", "side"});
  work(maker, 1);
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("names another Git LFS server"));
  EXPECT_FALSE(store.has("lfs"));

  maker.git({"fetch", "--quiet"});
  maker.git({"switch", "--quiet", "side"});
  maker.runner({"runs", "retry", "2"});
  work();
  EXPECT_TRUE(store.has("lfs/objects"));
}

TEST_F(Lfs, PushUploadsAndSyncKeepsBothSidesBytes) {
  maker.git({"lfs", "track", "scan.bin"});
  push("scan.bin", "first");
  const Folder other = world.clone("other");
  other.write("scan.bin", "theirs");
  EXPECT_THAT(other.try_runner({"save", "-m", "a scan"}).errors, HasSubstr("scan.bin belongs in Git LFS"));
  use_lfs(other);
  other.git({"config", "core.hooksPath", "/dev/null"});
  other.write("in/lost", "lost");
  other.runner({"save", "-m", "a scan"});
  other.runner({"push"});
  EXPECT_TRUE(fs::remove(object_of("in/lost")));

  maker.write("scan.bin", "mine");
  maker.commit();
  EXPECT_THAT(maker.runner({"sync"}), HasSubstr("pointer in/lost"));
  EXPECT_EQ(maker.read("scan.bin"), "theirs");
  EXPECT_EQ(maker.read("scan.mine.bin"), "mine");
  EXPECT_THAT(maker.try_runner({"run", "copy"}).errors, HasSubstr("in/lost is a Git LFS pointer"));
}

}  // namespace
}  // namespace test
