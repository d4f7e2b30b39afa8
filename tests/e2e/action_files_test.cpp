// Action files as people save them, and the limits that a machine or a project sets.
#include <fmt/core.h>

#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::SizeIs;
using ActionFiles = Studio;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string untidy_action() {
  const std::string text = replaced(replaced(copy_action(), "\non:", "\n\"on\":"), "[in/**]", "in/**");
  return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n");
}

TEST_F(ActionFiles, AnUntidyOneWorksLikeACleanOne) {
  std::filesystem::remove(maker.path() / copy_file);
  maker.write(".interlinked/actions/copy.yaml", untidy_action());
  maker.write("in/a", "one");
  EXPECT_EQ(maker.runner({"check"}), ".interlinked/actions/copy.yaml: ok (Copy)\n");
  EXPECT_THAT(maker.runner({"run", "copy"}), HasSubstr("would save \"Copied 1\":\n  added   out/a\n"));
  settle("in/a", "one");
  EXPECT_EQ(source_of("a"), "one");
  EXPECT_EQ(hub.git({"log", "-1", "--format=%B"}), "Copied 1\n");
}

TEST_F(ActionFiles, SavingOneInAnotherSpellingMakesNothingDue) {
  settle("in/a", "one");
  std::filesystem::remove(maker.path() / copy_file);
  settle(".interlinked/actions/copy.yaml", copy_action());
  push("in/b", "bad");
  work(maker, 1);
  EXPECT_EQ(runs_of(maker).back().count, 1);
  settle(".interlinked/actions/copy.yaml", untidy_action());
  EXPECT_THAT(runs_of(maker), SizeIs(2));

  settle("in/b", "two");
  EXPECT_EQ(source_of("b"), "two");
  EXPECT_EQ(runs_of(maker).back().count, 1);
}

TEST_F(ActionFiles, TooManyAreRefused) {
  for (int number = 0; number < 1001; ++number) {
    maker.write(fmt::format(".interlinked/actions/idle{:04}.yml", number), "on: {push: {paths: x}}\nsteps: [run: ls]");
  }
  EXPECT_THAT(maker.try_runner({"check"}).text(),
              HasSubstr("idle0999.yml:1:1: error: a project may have at most 1000"));
}

TEST_F(ActionFiles, AMachinesLimitFailsTheRunWithItsCure) {
  push("in/a", "slow");
  EXPECT_FALSE(maker.try_runner({"start", "--once", "--max-processes", "1"}).ok());
  EXPECT_THAT(runs_of(maker).at(0).reason, HasSubstr("higher --max-processes), on in/a"));
  EXPECT_THAT(maker.try_runner({"start", "--max-memory", "8"}).text(), HasSubstr("8 is not a size from 1MB"));
}

}  // namespace
}  // namespace test
