// What happens to a run when the hub, or its machine, changes under it.
#include <csignal>

#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class DuringARun : public Studio {
 protected:
  void SetUp() override {
    first_save = push("README", "words");
    push("in/a", "slow");
    machine.emplace(maker, Words{"--once"});
    machine->wait_until_held();
  }

  void finish() {
    machine->release();
    const Result result = machine->wait();
    EXPECT_TRUE(result.ok()) << result;
  }

  std::string first_save;
  std::optional<Machine> machine;
};

TEST_F(DuringARun, OutputsGoOnTopOfAnotherFile) {
  const std::string meanwhile = push("NOTES", "more");
  finish();
  EXPECT_EQ(hub.tip("main~1"), meanwhile);
  EXPECT_EQ(source_of("a"), "slow");
  expect_settled();
}

TEST_F(DuringARun, ChangeToItsFileSupersedesIt) {
  push("in/a", "two");
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("waits for run 1"));
  finish();
  EXPECT_THAT(statuses_of(maker), ElementsAre("superseded", "succeeded"));
  EXPECT_EQ(source_of("a"), "two");
  EXPECT_EQ(hub.git({"rev-list", "--count", "main", "--", "out"}), "1");
}

TEST_F(DuringARun, ChangeToTheActionCarriesItsFilesOver) {
  std::string action = copy_action();
  action.replace(action.find("-q slow"), 7, "-q never");
  push(copy_file, action);
  finish();
  EXPECT_THAT(statuses_of(maker), ElementsAre("superseded", "succeeded"));
  EXPECT_EQ(source_of("a"), "slow");
}

TEST_F(DuringARun, PersonsOutputWins) {
  push("out/a", "by hand");
  finish();
  EXPECT_EQ(hub.saved("out/a"), "by hand");
  EXPECT_THAT(maker.runner({"runs", "log", "1"}), HasSubstr("out/a: changed by a person"));
  expect_settled();
}

TEST_F(DuringARun, PersonsFileWinsOverItsFolder) {
  push("out", "by hand");
  finish();
  EXPECT_EQ(hub.saved("out"), "by hand");
}

TEST_F(DuringARun, RewoundBranchStaysRewound) {
  maker.git({"push", "-qf", "origin", first_save + ":main"});
  finish();
  EXPECT_EQ(hub.tip(), first_save);
  EXPECT_EQ(statuses_of(maker).front(), "superseded");
}

TEST_F(DuringARun, DeletedBranchStaysDeleted) {
  hub.git({"update-ref", "-d", "refs/heads/main"});
  finish();
  EXPECT_EQ(hub.git({"branch"}), "");
  EXPECT_THAT(statuses_of(maker), ElementsAre("cancelled"));
}

TEST_F(DuringARun, CancelStopsItAndRetryRunsItAgain) {
  wait_until([&] { return maker.runner({"runs", "log", "1"}).contains("took in/a"); });
  maker.runner({"runs", "cancel", "1"});
  EXPECT_TRUE(machine->wait().ok());
  EXPECT_EQ(source_of("a"), "none");
  EXPECT_THAT(maker.runner({"runs", "log", "1"}), HasSubstr("took in/a"));
  expect_settled();

  maker.runner({"runs", "retry", "1"});
  machine.emplace(maker, Words{"--once"});
  finish();
  EXPECT_THAT(statuses_of(maker), ElementsAre("cancelled", "succeeded"));
  EXPECT_EQ(source_of("a"), "slow");
}

TEST_F(DuringARun, LogStreams) {
  wait_until([&] { return maker.runner({"runs", "log", "1"}).contains("took in/a added"); });
  auto followed = std::async([&] { return maker.runner({"runs", "log", "1", "--follow"}); });
  finish();
  EXPECT_EQ(followed.get(), maker.runner({"runs", "log", "1"}));
}

TEST_F(DuringARun, SwitchingOffHandsItBack) {
  machine->signal(SIGINT);
  EXPECT_TRUE(machine->wait().ok());
  EXPECT_THAT(statuses_of(maker), ElementsAre("superseded", "queued"));
}

TEST_F(DuringARun, CrashCostsNothingButTime) {
  machine->signal(SIGKILL);
  machine->wait();
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("runner ended"));
  push("in/a", "one");
  work();
  EXPECT_THAT(statuses_of(maker), ElementsAre("superseded", "succeeded"));
  EXPECT_EQ(source_of("a"), "one");
  for (const auto& project : std::filesystem::directory_iterator(maker.home() / ".cache/runner/projects")) {
    EXPECT_TRUE(std::filesystem::is_empty(project.path() / "runs"));
  }
}

}  // namespace
}  // namespace test
