// The short cuts that a hub and a clone on this disk allow must give Git's own answers.
#include "tests/support/hooks.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::ElementsAre;

using LocalHub = Studio;

TEST_F(LocalHub, ALooseRefGoesBeforeAPackedOne) {
  settle("in/a", "a");
  maker.git({"switch", "--quiet", "--create", "art/new"});
  maker.write("in/b", "b");
  maker.commit();
  maker.git({"push", "--quiet", "origin", "art/new"});
  hub.git({"pack-refs", "--all"});
  maker.git({"switch", "--quiet", "main"});
  push("in/a", "newer");
  work();
  EXPECT_EQ(source_of("a"), "newer");
  EXPECT_EQ(source_of("b", "art/new"), "b");
}

TEST_F(LocalHub, ABranchThatLinksToAnotherIsListedByGit) {
  settle("in/a", "a");
  hub.git({"symbolic-ref", "refs/heads/old-name", "refs/heads/main"});
  EXPECT_THAT(statuses_of(maker), testing::Contains("succeeded"));
}

TEST_F(LocalHub, AHiddenBranchStaysHidden) {
  settle("in/a", "a");
  hub.git({"config", "uploadpack.hideRefs", "refs/heads/private"});
  maker.write("in/b", "b");
  maker.commit();
  maker.git({"push", "--quiet", "origin", "HEAD:private"});
  EXPECT_THAT(statuses_of(maker), ElementsAre("succeeded"));
}

TEST_F(LocalHub, ASaveMadeInAnotherWorktreeIsTheMakers) {
  settle("in/a", "a");
  const Folder tree = maker.folder("../tree");
  maker.git({"worktree", "add", "--quiet", "--detach", tree.path()});
  tree.write("in/b", "b");
  tree.commit();
  // By its path, so that only the worktree's own reflog tells of it.
  tree.git({"push", "--quiet", hub.path(), "HEAD:main"});
  work();
  EXPECT_EQ(source_of("b"), "b");
}

TEST_F(LocalHub, NoStepStartsBeforeItsClaimHolds) {
  settle("in/a", "a");
  push("in/a", "slow");
  add_hook(hub, "pre-receive", R"([ -e "$HOME/seen" ] && exit 1
sleep 0.5
ls -R "$HOME"/.cache/runner/projects/*/runs/* >> "$HOME/seen"
echo the hub is frozen >&2; exit 1)");
  work(maker, 1);
  const std::string seen = maker.folder(maker.home().string()).read("seen");
  EXPECT_THAT(seen, testing::Not(testing::HasSubstr("held")));
  EXPECT_THAT(statuses_of(maker), ElementsAre("succeeded", "queued"));
}

}  // namespace
}  // namespace test
