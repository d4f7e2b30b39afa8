// RUNNER_TEST_THOROUGH=1 tries every moment, where the default takes samples.

#include <csignal>
#include <map>

#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "tests/recovery/promises.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/seeds.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Files = std::map<std::string, std::string>;

Files files_of(const Folder& clone) {
  Files files;
  for (fs::recursive_directory_iterator entry(clone.path()), end; entry != end; ++entry) {
    const std::string name = entry->path().lexically_relative(clone.path());
    if (name == ".git") entry.disable_recursion_pending();
    files[name] = entry->is_regular_file() ? clone.read(name) : "a folder";
  }
  return files;
}

// Ann has saved and unsaved work of every kind that a sync has to deal with.
struct StoppedSync : testing::Test {
  World world;
  Folder bob = world.clone("bob");
  Folder ann = world.user("ann");

  StoppedSync() {
    for (const char* name : {"a.txt", "hero.obj", "saved.obj", "gone.obj", "Old/b.txt", "plain.txt", "z.txt"}) {
      bob.write(name, "1\n2\n3\n4\n5\n6\n7\n");
    }
    bob.commit_and_push();
    ann.git({"clone", "--quiet", "--template=", world.hub().path(), "."});
    ann.write("saved.obj", "ann");
    ann.commit();
    for (const char* name : {"a.txt", "hero.obj", "gone.obj", "z.txt", "Trees"})
      ann.write(name, "ann\n2\n3\n4\n5\n6\n7\n");
    for (const char* name : {"gone.obj", "Old"}) bob.remove(name);
    for (const char* name : {"a.txt", "hero.obj", "saved.obj", "Old", "plain.txt", "z.txt", "Trees/oak.obj"}) {
      bob.write(name, "1\n2\n3\n4\n5\n6\nbob\n");
    }
    bob.commit_and_push();
  }

  // The command must end as it does when nothing stops it.
  void kill_at_each_moment(const std::string& command, int samples) const {
    const Folder spare = world.user("spare");
    const auto copy = [](const fs::path& from, const fs::path& to) {
      fs::remove_all(to);
      fs::copy(from, to, fs::copy_options::recursive);
    };
    copy(ann.path(), spare / "ann");
    copy(world.hub().path(), spare / "hub");
    const auto outcome = [&] {
      return std::tuple(files_of(ann), ann.git({"status", "--porcelain", "--branch"}), ann.tip("HEAD^{tree}"),
                        world.hub().tip("HEAD^{tree}"));
    };
    const int moments = run_until_killed(ann, {command}, std::numeric_limits<int>::max(), false);
    const auto expected = outcome();
    ASSERT_EQ(ann.read("z.txt"), "ann\n2\n3\n4\n5\n6\nbob\n");
    const bool is_thorough = setting("RUNNER_TEST_THOROUGH", 0) != 0;
    const int stride = is_thorough ? 1 : moments / samples;
    for (int moment = setting("RUNNER_TEST_FIRST", stride); moment <= moments && !HasFailure(); moment += stride) {
      for (const bool with_children : {true, false}) {
        if (!is_thorough && with_children != (moment / stride % 2 == 0)) continue;
        SCOPED_TRACE(fmt::format("moment {} of {}, children: {}", moment, moments, with_children));
        copy(spare / "ann", ann.path());
        copy(spare / "hub", world.hub().path());
        run_until_killed(ann, {command}, moment, with_children);
        ann.runner({command});
        EXPECT_EQ(outcome(), expected);
      }
    }
  }

  // Ctrl-C, from a program that Git starts.
  void interrupt_sync() const {
    auto command = ann.command({RUNNER_PROGRAM, "sync"});
    command.detached = true;
    EXPECT_EQ(runner::os::run(command).status, 128 + SIGINT);
  }

  // As `git check-attr` is asked about the file.
  void interrupt_at_join_of(const std::string& path) const {
    const Folder bin = ann.folder("../bin");
    add_hook(bin, "git",
             R"(case "$*" in *"merge -- )" + path + R"(") kill -INT 0;; esac; PATH=${PATH#*:} exec git "$@")");
    auto command = ann.command({RUNNER_PROGRAM, "sync"});
    command.environment["PATH"] = (bin / "hooks").string() + ":" + runner::os::variable("PATH");
    command.detached = true;
    ASSERT_EQ(runner::os::run(command).status, 128 + SIGINT);
  }

  // Between the two joined files.
  void interrupt_halfway() const {
    interrupt_at_join_of("z.txt");
    ASSERT_EQ(ann.read("plain.txt"), bob.read("plain.txt"));
  }
};

TEST_F(StoppedSync, TheNextSyncFinishesIt) {
  kill_at_each_moment("sync", 6);
}

TEST_F(StoppedSync, TheNextPushFinishesIt) {
  kill_at_each_moment("push", 3);
}

TEST_F(StoppedSync, ASlowFilterIsStoppedBeforeAnyFileChanges) {
  ann.write(".git/info/attributes", "z.txt filter=slow\n");
  ann.git({"config", "filter.slow.smudge", "kill -INT 0"});
  const Files before = files_of(ann);
  interrupt_sync();
  EXPECT_EQ(files_of(ann), before);
}

TEST_F(StoppedSync, EditsAndPushesSinceTheStopAreKept) {
  interrupt_halfway();
  ann.write("hero.obj", "a later edit");
  ann.write("z.txt", "ann\n2\n3\nlater\n5\n6\n7\n");
  bob.write("plain.txt", "newer");
  bob.commit_and_push();
  EXPECT_THAT(ann.runner({"sync"}), HasSubstr("Yours is now hero.mine.obj"));
  EXPECT_EQ(ann.read("hero.mine2.obj"), "a later edit");
  EXPECT_EQ(ann.read("hero.obj"), bob.read("hero.obj"));
  EXPECT_EQ(ann.read("z.txt"), "ann\n2\n3\nlater\n5\n6\nbob\n");
  EXPECT_EQ(ann.read("plain.txt"), "newer");
  EXPECT_FALSE(ann.has("a.mine.txt") || ann.has("plain.mine.txt"));
}

TEST_F(StoppedSync, SaveFinishesItFirst) {
  interrupt_halfway();
  ann.runner({"save", "-m", "mine"});
  EXPECT_EQ(ann.saved("z.txt"), "ann\n2\n3\n4\n5\n6\nbob\n");
  EXPECT_EQ(ann.tip("HEAD~^2"), bob.tip());
}

TEST_F(StoppedSync, FilesThatGitPutBackDoNotUndoTheHubsWork) {
  interrupt_halfway();
  ann.git({"stash", "--include-untracked"});
  ann.runner({"sync"});
  EXPECT_EQ(ann.git({"status", "--porcelain"}), "");
  EXPECT_EQ(ann.read("plain.txt"), bob.read("plain.txt"));
}

TEST_F(StoppedSync, AnEditOfAFileThatGitPutBackDoesNotUndoTheHubsWork) {
  interrupt_halfway();
  ann.git({"restore", "plain.txt", "hero.obj"});
  for (const char* name : {"plain.txt", "hero.obj"}) ann.write(name, "later\n2\n3\n4\n5\n6\n7\n");
  EXPECT_THAT(ann.runner({"sync"}), HasSubstr("Yours is now hero.mine2.obj"));
  EXPECT_EQ(ann.read("plain.txt"), "later\n2\n3\n4\n5\n6\nbob\n");
  EXPECT_EQ(ann.read("hero.obj"), bob.read("hero.obj"));
}

// By name, a.json comes between a.fbx and a.mine.fbx.
TEST_F(StoppedSync, ASavedMeshOutlivesAPlainCommitOfTheHubs) {
  ann.write("a.json", "1\n2\n3\n");
  ann.runner({"save", "-m", "more"});
  ann.runner({"push"});
  bob.git({"pull"});
  ann.write("a.fbx", "ann");
  ann.commit();
  ann.write("a.json", "ann\n2\n3\n");
  bob.write("a.fbx", "bob");
  bob.write("a.json", "1\n2\nbob\n");
  bob.commit_and_push();
  interrupt_at_join_of("a.json");
  ann.git({"commit", "-am", "all"});
  EXPECT_THAT(ann.runner({"sync"}), HasSubstr("Yours is now a.mine.fbx"));
  EXPECT_EQ(ann.read("a.mine.fbx"), "ann");
}

TEST_F(StoppedSync, ASaveOnAnotherBranchLeavesTheHubsFilesOut) {
  interrupt_halfway();
  ann.git({"switch", "--create", "other"});
  EXPECT_THAT(ann.runner({"save", "-m", "mine"}), testing::ContainsRegex("check +a.txt"));
  for (const char* name : {"plain.txt", "saved.obj"}) EXPECT_EQ(ann.saved(name), ann.saved(name, "main"));
  EXPECT_FALSE(ann.has("Trees/oak.obj"));
  EXPECT_TRUE(ann.has("Old/b.txt") && ann.has("hero.mine.obj"));
}

TEST_F(StoppedSync, AFileThatCannotBePlacedDoesNotBlockASave) {
  interrupt_halfway();
  // Root may write anywhere, so the failure comes from a folder in the place of the sync's draft.
  ann.remove(".git/runner-sync/incoming/draft");
  ann.write(".git/runner-sync/incoming/draft/in the way", "");
  EXPECT_THAT(ann.runner({"save", "-m", "mine"}), HasSubstr("taken back"));
  EXPECT_EQ(ann.saved("plain.txt"), ann.saved("plain.txt", "HEAD~"));
}

TEST_F(StoppedSync, APlainCommitSinceTheStopIsKept) {
  interrupt_halfway();
  const std::string commit = ann.commit();
  ann.runner({"sync"});
  EXPECT_EQ(ann.tip("HEAD~"), commit);
  EXPECT_EQ(ann.read("z.txt"), "ann\n2\n3\n4\n5\n6\nbob\n");
}

TEST_F(StoppedSync, LocksThatAKillLeftAreClearedButNoOthers) {
  const char* const kill_all = R"(grep -q refs/heads/main || exit 0; rm "$0"; kill -KILL 0)";
  add_hook(ann.folder(".git"), "reference-transaction", kill_all);
  add_hook(world.hub(), "reference-transaction", kill_all);
  ann.write(".git/refs/heads/other.lock", "");
  fs::last_write_time(ann / ".git/refs/heads/other.lock", fs::file_time_type::clock::now() - std::chrono::minutes(1));
  auto push = ann.command({RUNNER_PROGRAM, "push"});
  push.detached = true;
  for (const Folder& locked : {ann.folder(".git"), world.hub()}) {
    runner::os::run(push);
    EXPECT_TRUE(locked.has("refs/heads/main.lock"));
  }
  ann.runner({"push"});
  EXPECT_EQ(world.hub().tip(), ann.tip());
  EXPECT_TRUE(ann.has(".git/refs/heads/other.lock"));
}

}  // namespace
}  // namespace test
