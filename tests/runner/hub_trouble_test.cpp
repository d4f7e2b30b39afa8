// Telling our own trouble with a hub from other people's.
#include <gmock/gmock.h>

#include "runner/git/command.hpp"
#include "runner/git/push_note.hpp"
#include "tests/support/world.hpp"

namespace runner::git {
namespace {

TEST(Complaints, AHubThatIsNamedLikeAMirrorIsNoDamage) {
  const auto kind_for = [](const std::string& folder) {
    return failure_of({.status = 128, .errors = "fatal: '" + folder + "' does not appear to be a git repository\n"})
        .kind;
  };
  EXPECT_EQ(kind_for("/studio/hub-game.git"), Failure::Kind::passing);
  EXPECT_EQ(kind_for("/cache/hub-0123456789abcdef.git"), Failure::Kind::damage);
}

TEST(DeadPushes, AreCompletedUnderAPersonsPushAndSpareTheirFiles) {
  const test::World world;
  const test::Folder& hub = world.hub();
  const test::Folder maker = world.clone("maker");
  const Id record = maker.commit("record"), save = maker.commit("save");
  // The push moved the branch, died before the ledger, and a person has pushed on top.
  maker.commit_and_push("a person's");
  PushNote(hub.path(), {{"refs/runner/ledger", {}, record}, {"refs/heads/main", record, save}}).close(false);
  hub.write("refs/runner/ledger.lock", record + '\n');
  hub.write("gc.pid.lock", "123 host");
  const std::string ours = "objects/tmp_objdir-incoming-ours", theirs = "objects/tmp_objdir-incoming-theirs";
  hub.write(ours + '/' + save.substr(0, 2) + '/' + save.substr(2), "");
  hub.write(theirs + "/pack/tmp_pack_large", "");

  clear_dead_pushes(hub.path());
  EXPECT_EQ(hub.git({"rev-parse", "refs/runner/ledger"}), record);
  EXPECT_FALSE(hub.has(ours) || hub.has("gc.pid.lock") || hub.has("gc.pid"));
  EXPECT_TRUE(hub.has(theirs));
}

}  // namespace
}  // namespace runner::git
