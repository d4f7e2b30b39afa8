// `runner push --wait`.
#include <csignal>
#include <mutex>

#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The command, beside the test.
class Waiter {
 public:
  explicit Waiter(const Folder& project) : child_(command_in(project)) {}

  void wait_for(const std::string& words) {
    wait_until([&] {
      const std::scoped_lock lock(mutex_);
      return output_.contains(words);
    });
  }
  void interrupt() { child_.signal(SIGINT); }
  int status() { return finished_.get().status; }

 private:
  runner::os::Command command_in(const Folder& project) {
    auto command = project.command({RUNNER_PROGRAM, "push", "--wait"});
    command.time_limit = std::chrono::minutes(1);
    command.on_output = [this](std::string_view text) {
      const std::scoped_lock lock(mutex_);
      output_ += text;
    };
    return command;
  }

  std::mutex mutex_;
  std::string output_;
  runner::os::Child child_;
  std::future<runner::os::Finished> finished_ = std::async(std::launch::async, [this] { return child_.wait(); });
};

class Waiting : public Studio {
 protected:
  // Once a run has ended on it, the machine is known to be on.
  void switch_on(const Words& options = {}) {
    machine.emplace(maker, options);
    push("in/first", "first");
    wait_until([&] { return statuses_of(maker) == Words{"succeeded"}; });
    maker.pull();
  }
  void save(std::string_view name, std::string_view text) const {
    maker.write(name, text);
    maker.commit();
  }
  Result push_and_wait() const { return maker.try_runner({"push", "--wait"}); }

  std::optional<Machine> machine;
};

TEST_F(Waiting, BringsBackWhatEveryShareOfASplitMade) {
  maker.write(copy_file, copy_action("team") + "split: 2\n");
  switch_on({"--jobs", "2"});
  maker.write("in/a", "a");
  save("in/b", "b");
  const Result waited = push_and_wait();
  EXPECT_TRUE(waited.ok()) << waited;
  EXPECT_THAT(waited.output,
              AllOf(HasSubstr("Run 2 succeeded"), HasSubstr("Run 3 succeeded"), Not(HasSubstr("Run 1"))));
  EXPECT_TRUE(maker.has("out/a") && maker.has("out/b"));
}

TEST_F(Waiting, FailsWithTheLogOfAFailedRunButNotForAnEarlierOne) {
  switch_on();
  save("in/a", "bad");
  const Result failed = push_and_wait();
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.output, AllOf(HasSubstr("    2 | "), HasSubstr("Run 2 failed")));

  save("README", "words");
  const Result idle = push_and_wait();
  EXPECT_TRUE(idle.ok()) << idle;
  EXPECT_THAT(idle.output, AllOf(HasSubstr("set off no run"), HasSubstr("copy.yml watches in/")));
}

TEST_F(Waiting, FollowsASupersededRunsFilesIntoSomeoneElsesRun) {
  maker.write(copy_file, copy_action("team"));
  switch_on();
  save("in/a", "slow");
  Waiter waiter(maker);
  waiter.wait_for("Run 2 began");
  machine->wait_until_held();
  const Folder other = world.clone("other");
  other.write("in/a", "newer");
  other.commit_and_push();
  machine->release();
  waiter.wait_for("Run 3 succeeded");
  EXPECT_EQ(waiter.status(), 0);
  EXPECT_THAT(maker.read("out/a"), HasSubstr("newer"));
}

TEST_F(Waiting, CtrlCLeavesTheRunForTheNextWait) {
  switch_on();
  save("in/a", "slow");
  Waiter first(maker);
  first.wait_for("Run 2 began");
  first.interrupt();
  EXPECT_EQ(first.status(), 130);

  Waiter second(maker);
  second.wait_for("Run 2 began");
  machine->wait_until_held();
  machine->release();
  EXPECT_EQ(second.status(), 0);
  EXPECT_TRUE(maker.has("out/a"));
}

TEST_F(Waiting, GivesUpOnRunsThatNothingWillTake) {
  maker.write(".interlinked/actions/ci.yml", copy_action("hosted"));
  maker.write(".interlinked/actions/broken.yml", "steps: 1\n");
  save("in/a", "a");
  const Result waited = push_and_wait();
  EXPECT_EQ(waited.status, 1);
  EXPECT_THAT(waited.output, AllOf(HasSubstr("leave `runner start` running"), HasSubstr("waits for a CI job"),
                                   HasSubstr("broken.yml:1:")));
  EXPECT_EQ(hub.tip(), maker.tip());
}

TEST_F(Waiting, GivesUpWhereThisMachineTakesOnlyOtherRuns) {
  maker.write(copy_file, copy_action("team"));
  switch_on({"--only", "team"});
  save(".interlinked/actions/mine.yml", copy_action("maker"));
  const Result waited = push_and_wait();
  EXPECT_EQ(waited.status, 1);
  EXPECT_THAT(waited.output, HasSubstr("takes only team runs"));
}

}  // namespace
}  // namespace test
