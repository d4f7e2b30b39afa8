#include "runner/ledger/ledger.hpp"

#include <gmock/gmock.h>

#include "runner/os/error.hpp"
#include "tests/support/scratch.hpp"

namespace runner::ledger {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class LedgerTest : public testing::Test {
 protected:
  Ledger reopen(Ledger& ledger) { return {repository, ledger.write("edit", author)}; }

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

TEST_F(LedgerTest, RefusesWhatItCannotRead) {
  const auto opening = [&](std::string_view text) {
    return [=, this] { Ledger(repository, commit_with_summary(text)); };
  };
  EXPECT_THAT(opening(R"({"version": 99})"), ThrowsMessage<Error>(HasSubstr("format 99")));
  EXPECT_THAT(opening(R"({"version": 1, "open_runs": "x"})"), ThrowsMessage<Error>(HasSubstr("ledger.json")));
}

}  // namespace
}  // namespace runner::ledger
