// Every format that a release has written stays readable. The files under tests/fixtures never change.

#include <tuple>

#include <gmock/gmock.h>

#include "runner/ledger/ledger.hpp"
#include "runner/machine/client.hpp"
#include "runner/os/os.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/text.hpp"
#include "tests/support/world.hpp"

namespace runner {
namespace {

namespace fs = std::filesystem;
using ledger::Status;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

const fs::path fixtures = fs::path(SOURCE_FOLDER) / "tests/fixtures";

std::string id(char digit) {
  std::string digits(40, digit);
  return digits;
}

std::string from_the_future(const std::string& text) {
  return replaced(replaced(text, R"("version": 1)", R"("version":1)"), R"("version":1)", R"("version":99)");
}

class Formats : public testing::Test {
 protected:
  git::Id commit_of(const fs::path& folder, bool is_newer = false) {
    git::NewCommit commit{.message = "a ledger", .author = {"tester", "tester@example.com"}};
    commit.committer = commit.author;
    for (const auto& file : fs::recursive_directory_iterator(folder)) {
      if (!file.is_regular_file()) continue;
      const std::string text = os::read_file(file);
      const git::Id blob = repository.write_blob(is_newer ? from_the_future(text) : text);
      commit.edits.push_back({git::ProjectPath::of(file.path().lexically_relative(folder)), {blob, git::Mode::file}});
    }
    return repository.write_commit(commit);
  }

  test::Scratch scratch;
  git::Repository repository{scratch / "ledger.git"};
  const ledger::DueFile hero{.path = "in/hero.obj",
                             .kind = actions::Kind::changed,
                             .cause = id('a'),
                             .maker = "0123456789abcdef",
                             .failed_in = 101,
                             .share = 2,
                             .blob = id('b'),
                             .side_files = {"in/hero.mtl", "in/\xE9"}};
};

TEST_F(Formats, Ledger1KeepsItsSummaryBranchesAndFiles) {
  const ledger::Ledger ledger(repository, commit_of(fixtures / "ledger/1"));
  const ledger::Summary& summary = ledger.summary();
  EXPECT_THAT(std::tie(summary.last_run, summary.open_runs, summary.commits, summary.first_tips),
              FieldsAre(106, ElementsAre(105, 106), 12, ElementsAre(Pair("main", id('c')))));
  EXPECT_THAT(std::tie(summary.pruned, summary.spared), FieldsAre(100, ElementsAre(7)));
  const auto declined = ElementsAre(ledger::Decline{"main", "upload.yml", "waits for a secret"});
  EXPECT_THAT(summary.machines.at("0123456789abcdef studio-pc"),
              FieldsAre("studio-pc", ElementsAre("team"), 4, 4102444800, declined));

  EXPECT_THAT(ledger.branches(), ElementsAre("topic/hats"));
  const auto waiting = ElementsAre(hero, ledger::DueFile{.path = "in/new.obj", .kind = actions::Kind::added},
                                   ledger::DueFile{.path = "in/old.obj", .kind = actions::Kind::deleted});
  EXPECT_THAT(ledger.progress("topic/hats").at("meshes.yml"), FieldsAre(id('d'), waiting, true, id('e')));

  EXPECT_THAT(ledger.history("in/hero.obj").taken, ElementsAre(FieldsAre(id('b'), 102)));
  EXPECT_THAT(ledger.history("in/hero.mtl").side_file_of, ElementsAre("in/hero.obj"));
  EXPECT_EQ(ledger.writer_of("in/hero.lod0.obj", id('3'), ""), 7);
  EXPECT_EQ(ledger.writer_of("in/hero.lod0.obj", "", id('4')), 101);
}

TEST_F(Formats, Ledger1KeepsItsRuns) {
  const ledger::Ledger ledger(repository, commit_of(fixtures / "ledger/1"));
  std::vector<Status> statuses;
  for (int number = 101; number <= 106; ++number) {
    ASSERT_NE(ledger.run(number), nullptr);
    statuses.push_back(ledger.run(number)->status);
  }
  EXPECT_THAT(statuses, ElementsAre(Status::failed, Status::succeeded, Status::cancelled, Status::superseded,
                                    Status::running, Status::queued));
  const ledger::Run& run = *ledger.run(101);
  EXPECT_THAT(std::tie(run.action, run.action_file, run.branch, run.commit, run.machine),
              FieldsAre("Meshes", "meshes.yml", "topic/hats", id('1'), "studio-pc"));
  EXPECT_THAT(run.lease, FieldsAre("0123456789abcdef00000000000000ff", 3, 600));
  EXPECT_THAT(std::tie(run.started, run.seconds, run.count, run.save, run.message, run.reason),
              FieldsAre(4102444000, 1.25, 2, id('2'), "LOD chain for 2 meshes", "in/hero.obj has no faces"));
  EXPECT_THAT(run.files, ElementsAre(hero));
  EXPECT_THAT(run.outputs, ElementsAre(FieldsAre("in/hero.lod0.obj", id('3'), id('4'))));
  EXPECT_EQ(ledger.log(101), "== Step 1 of 1: lod-chain\n");
}

TEST_F(Formats, Ledger2KeepsItsResults) {
  const ledger::Ledger ledger(repository, commit_of(fixtures / "ledger/2"));
  const auto inputs = ElementsAre(FieldsAre("in/hero.mtl", id('5')), FieldsAre("in/absent.png", ""));
  EXPECT_THAT(
      ledger.history("in/hero.obj").results,
      ElementsAre(FieldsAre("lod-chain cap=500", id('b'), inputs, ElementsAre(FieldsAre("in/hero.lod0.obj", id('4'))),
                            ElementsAre("in/hero.lod1.obj"), ElementsAre("in/hero.lods.png"), "meshes.yml", 1, true,
                            "lod0 is rough", ElementsAre(Pair("surface", 0.5)))));
  EXPECT_THAT(ledger.users_of("in/HERO.mtl"), ElementsAre("in/hero.obj"));
  EXPECT_THAT(ledger.run(1)->rewritten, ElementsAre(FieldsAre("in/notes.txt", id('6'), id('6'))));
  EXPECT_TRUE(ledger.run(1)->files.at(0).is_asked);
}

TEST_F(Formats, EachVersionOfTheLedgerHasAFixtureAndANewerOneIsRefused) {
  EXPECT_TRUE(fs::exists(fixtures / "ledger" / std::to_string(ledger::format_version)));
  EXPECT_THAT([&] { ledger::Ledger(repository, commit_of(fixtures / "ledger/1", true)); },
              ThrowsMessage<Error>(HasSubstr("has format 99, and this runner knows")));
}

TEST_F(Formats, MachineSettings1OpenWholeAndNewerOnesAreLeftAlone) {
  const std::string text = os::read_file(fixtures / "machine/1.json");
  const fs::path file = scratch / "machine.json";
  const auto load = [&] { return machine::load_identity(file, scratch / "copy.json", ""); };
  os::write_file(file, text);
  EXPECT_THAT(load(), FieldsAre("0123456789abcdef", "studio-pc"));
  os::write_file(file, from_the_future(text));
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("have format 99, and this runner knows")));
  EXPECT_EQ(os::read_file(file), from_the_future(text));
}

TEST_F(Formats, Grants1OpenWholeAndNewerOnesAreRefused) {
  const test::World world;
  const test::Folder clone = world.clone("maker");
  clone.git({"config", "runner.grants", "abc"});
  setenv("XDG_STATE_HOME", clone.home().c_str(), 1);
  const fs::path file = secrets::grants_folder() / "abc.json";
  const auto load = [&] { return secrets::load_grants(project::Project::around(clone.path())); };
  const std::string text = os::read_file(fixtures / "grants/1.json");
  os::write_file(file, text);
  EXPECT_THAT(load(),
              ElementsAre(FieldsAre("API_KEY", "upload.yml", ElementsAre("main", "release/*"), "not a real key")));
  os::write_file(file, from_the_future(text));
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("a newer runner wrote")));
  unsetenv("XDG_STATE_HOME");
}

}  // namespace
}  // namespace runner
