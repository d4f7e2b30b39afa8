#include "runner/ledger/ledger.hpp"

#include <gmock/gmock.h>

#include "runner/error.hpp"
#include "tests/support/scratch.hpp"

namespace runner::ledger {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class LedgerTest : public testing::Test {
 protected:
  Ledger reopen(Ledger& ledger) { return {repository, ledger.write("edit", author)}; }

  // As a machine does it, at the moment that the history is cut.
  Ledger pruned(Ledger& ledger, const git::Tips& tips = {}) {
    ledger.forget(ledger.summary().last_run, "gone");
    Ledger stored = reopen(ledger);
    stored.forget(stored.summary().last_run, "gone");
    stored.prune(tips);
    return reopen(stored);
  }

  static void add_runs(Ledger& ledger, int count) {
    for (int i = 0; i < count; ++i) ledger.put({.status = Status::cancelled});
  }

  git::Id commit_with_summary(std::string_view text) {
    return repository.write_commit({.edits = {{"ledger.json", {repository.write_blob(text), git::Mode::file}}},
                                    .message = "by hand",
                                    .author = author,
                                    .committer = author});
  }

  test::Scratch scratch;
  git::Repository repository{scratch / "ledger.git"};
  git::Person author{"tester", "tester@example.com"};
};

TEST_F(LedgerTest, KeepsAnyBytesInNames) {
  const std::string branch = "topic/caf\xE9%41";
  const DueFile file{.path = "in/\xFF\n.obj", .kind = actions::Kind::deleted, .side_files = {"\xC3"}};
  Ledger ledger(repository, {});
  ledger.put({.branch = branch, .files = {file}});
  ledger.put_progress(branch, {{"\x80.yml", {.waiting = {file}}}});

  const Ledger reopened = reopen(ledger);
  EXPECT_THAT(reopened.branches(), ElementsAre(branch));
  EXPECT_THAT(reopened.run(1)->files, ElementsAre(file));
  EXPECT_THAT(reopened.progress(branch).at("\x80.yml").waiting, ElementsAre(file));
}

TEST_F(LedgerTest, KnowsOutputsByPathAndBlob) {
  Ledger ledger(repository, {});
  ledger.put({.status = Status::succeeded, .outputs = {{"a.lod0.obj", "old", "new"}, {"a.lod1.obj", "gone", ""}}});

  const Ledger reopened = reopen(ledger);
  EXPECT_EQ(reopened.writer_of("a.lod0.obj", "any", "new"), 1);
  EXPECT_EQ(reopened.writer_of("a.lod0.obj", "new", "edited"), 0);
  EXPECT_EQ(reopened.writer_of("a.lod2.obj", "", "new"), 0);
  EXPECT_EQ(reopened.writer_of("a.lod1.obj", "gone", ""), 1);
  EXPECT_EQ(reopened.writer_of("a.lod1.obj", "other", ""), 0);
}

TEST_F(LedgerTest, CutsALongHistoryAndKeepsItsRecords) {
  Ledger ledger(repository, commit_with_summary(R"({"version": 1, "commits": 999})"));
  ledger.put({.action = "first"});
  const git::Id last = ledger.write("edit", author);
  const git::Id fresh = Ledger(repository, last).write("edit", author);
  EXPECT_EQ(repository.facts(last).parents.size(), 1);
  EXPECT_TRUE(repository.facts(fresh).parents.empty());
  EXPECT_EQ(Ledger(repository, fresh).run(1)->action, "first");
}

TEST_F(LedgerTest, PrunesOldRunsButForWhatIsStillNeeded) {
  Ledger ledger(repository, {});
  ledger.put({.status = Status::succeeded, .message = "old", .outputs = {{"a.lod0.obj", "", "level"}}});
  ledger.put({.status = Status::failed});
  ledger.put({.status = Status::queued});
  ledger.put({.status = Status::failed, .action_file = "broken.yml", .branch = "main"});
  ledger.put_progress("main", {{"broken.yml", {.broken = "blob"}}, {"lod.yml", {.waiting = {{.failed_in = 2}}}}});
  add_runs(ledger, 246 + Ledger::listed_runs);
  for (const int number : {1, 2, 250, 251}) ledger.put_log(number, "log");

  Ledger after = pruned(ledger, {.branches = {{"main", "tip"}}});
  EXPECT_THAT(after.summary().spared, ElementsAre(2, 3, 4));
  EXPECT_EQ(after.listed_from(251), 251);
  EXPECT_EQ(after.listed_from(250), 4);
  EXPECT_EQ(after.listed_from(1), 0);
  EXPECT_THAT((std::vector{after.log(1), after.log(2), after.log(250), after.log(251)}),
              ElementsAre("", "log", "", "log"));
  for (int number = 5; number <= 250; ++number) EXPECT_EQ(after.run(number), nullptr) << number;
  EXPECT_EQ(after.writer_of("a.lod0.obj", "", "level"), 1);
  EXPECT_EQ(after.run(1)->outputs.size(), 1);
  EXPECT_EQ(after.run(1)->message, "");

  after.put_progress("main", {});
  EXPECT_EQ(after.put({.status = Status::cancelled}), 1251);
  EXPECT_THAT(pruned(after).summary().spared, ElementsAre(3));
}

TEST_F(LedgerTest, KeepsAnOldVersionWhileABranchHasIt) {
  const git::Id tip = commit_with_summary("an output");
  const git::Id held = repository.entry(tip, "ledger.json").id;
  Ledger ledger(repository, {});
  for (int version = 0; version < 300; ++version) {
    ledger.put(
        {.status = Status::succeeded, .outputs = {{"ledger.json", "", version < 2 ? held : std::to_string(version)}}});
  }
  ledger.prune({.branches = {{"release", tip}}});
  EXPECT_EQ(ledger.history("ledger.json").written.size(), 201);
  EXPECT_EQ(ledger.writer_of("ledger.json", "", held), 2);
}

TEST_F(LedgerTest, RefusesWhatItCannotRead) {
  const auto opening = [&](std::string_view text) {
    return [=, this] { Ledger(repository, commit_with_summary(text)); };
  };
  EXPECT_THAT(opening(R"({"version": 99})"), ThrowsMessage<Error>(HasSubstr("format 99")));
  EXPECT_THAT(opening(R"({"version": 1, "open_runs": "x"})"), ThrowsMessage<Error>(HasSubstr("ledger.json")));
}

}  // namespace
}  // namespace runner::ledger
