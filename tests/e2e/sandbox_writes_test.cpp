#include "tests/e2e/sandbox_fixture.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST_P(Sandbox, ListsWhatWouldBeSavedAndLeavesTheFolderAlone) {
  project_.write("in/a.lod1.obj", "stale");
  project_.write("out/changed", "old");
  project_.write("out/same", "same");
  const auto result = try_script(R"sh(
    mkdir -p out/deep node_modules/.bin .git; ln -s /bin/sh node_modules/.bin/sh; touch .git/config in/a.txt
    cp in/a.txt out/deep/new; printf new >out/changed; printf same >out/same; rm in/a.lod1.obj
    chmod 0 out/deep/new out/deep node_modules)sh");
  EXPECT_THAT(result, Ends(0, ":\n  deleted in/a.lod1.obj\n  changed out/changed\n  added   out/deep/new\nCopies"));
  EXPECT_THAT(result.output, HasSubstr("`needs.write`: .git, node_modules\n"));
  EXPECT_EQ(copy_of(result, "out/deep/new"), "a\n");
  EXPECT_EQ(project_.read("out/changed"), "old");
  EXPECT_TRUE(project_.has("in/a.lod1.obj"));
  EXPECT_FALSE(project_.has("out/deep"));

  EXPECT_THAT(try_script("true"), Ends(0, "no save"));
  EXPECT_ANY_THROW(copy_of(result, "out/deep/new"));
}

TEST_P(Sandbox, TouchingAProjectFileOutsideWriteFails) {
  EXPECT_THAT(try_script("echo b >in/a.txt"), Ends(failed, "changed in/a.txt, which is outside `needs.write`"));
  EXPECT_THAT(try_script("rm -r in"), Ends(failed, "deleted in/a.txt"));
  EXPECT_THAT(try_script("echo mine >private.txt"), Ends(failed, "changed private.txt"));
  EXPECT_THAT(try_script("echo >>.interlinked/actions/try.yml"), Ends(failed, "try.yml, which no run may write"));
}

TEST_P(Sandbox, TheSameTextWithOtherLineEndsIsNoChange) {
  EXPECT_THAT(try_script("printf 'a\\r\\n' >in/a.txt"), Ends(0, "no save"));
}

TEST_P(Sandbox, NoLinkIsFollowedOnTheWayIn) {
  home_.write("keys/key.txt", "secret");
  fs::create_symlink(home_ / "keys/key.txt", project_ / "in/file.txt");
  fs::create_symlink(home_ / "keys", project_ / "in/folder");
  const auto result = try_script("echo given $(ls in)");
  EXPECT_THAT(result, Ends(0, "given a.txt\n"));
  EXPECT_THAT(result.output, HasSubstr("in/file.txt is a link"));
  EXPECT_THAT(result.output, HasSubstr("in/folder is a link"));
  EXPECT_FALSE(try_action({"in/folder/key.txt"}).ok());
}

TEST_P(Sandbox, NoLinkIsFollowedOnTheWayOut) {
  home_.write("keys/key", "secret");
  const std::string keys = home_ / "keys";
  EXPECT_THAT(try_script("mkdir out; ln -s " + keys + "/key out/a"), Ends(failed, "out/a is a link"));
  EXPECT_THAT(try_script("ln -s " + keys + " out"), Ends(failed, "out is a link"));
  EXPECT_THAT(try_script("mkdir out; mkfifo out/a"), Ends(failed, "out/a is a pipe"));
}

TEST_P(Sandbox, NamedFilesLimitTheTry) {
  project_.write("in/more/b.txt", "");
  project_.write("in/ignored.obj", "");
  project_.write(".gitignore", "*.obj\n");
  write_action("- {run: 'cat \"$FILE\" >/dev/null; printf \"<%s>\" \"$FILE\"', each: changed}");
  EXPECT_THAT(try_action(), Ends(0, "\n<in/a.txt><in/more/b.txt>\n"));
  EXPECT_THAT(try_action({"in/more", "in/ignored.obj"}), Ends(0, "\n<in/ignored.obj><in/more/b.txt>\n"));
  EXPECT_THAT(try_action({"private.txt"}), Ends(2, "private.txt does not set off"));
  EXPECT_THAT(try_action({"in/none.txt"}), Ends(2, "no file in/none.txt"));
}

}  // namespace
}  // namespace test
