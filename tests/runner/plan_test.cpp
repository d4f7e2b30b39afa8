#include <gmock/gmock.h>

#include "runner/scheduling/plan.hpp"
#include "runner/scheduling/results.hpp"
#include "tests/support/scratch.hpp"

namespace runner::scheduling {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* action_file = ".interlinked/actions/lod.yml";

std::string lod_action(const std::string& settings) {
  return "on: {push: {paths: [art/**]}}\nruns-on: team\nneeds: {read: [art/**, maps/**], write: [art/*.lod*.*]}\n"
         "steps: [{uses: lod-chain, each: changed, with: {" +
         settings + "}}]\n";
}

class PlanTest : public testing::Test {
 protected:
  void save(const ProjectPath& path, const std::string& text) {
    git::Id& tip = tips.branches["main"];
    tip = repository.write_commit({.base = tip,
                                   .edits = {{path, {repository.write_blob(text), git::Mode::file}}},
                                   .parents = tip.empty() ? std::vector<git::Id>{} : std::vector{tip},
                                   .message = path.str(),
                                   .author = {"tester", "tester@example.com"},
                                   .committer = {"tester", "tester@example.com"}});
  }

  // Records each queued run as done, and returns their files.
  std::vector<std::string> work() {
    std::vector<std::string> paths;
    Plan plan(snapshot, "main");
    for (QueuedRun& queued : plan.queue([](auto&&...) { return true; })) {
      const Results results(repository, ledger, plan.tip(), "main", plan.actions(), queued.action);
      for (ledger::DueFile& file : queued.run.files) {
        paths.push_back(file.path.str());
        steps::FileResult made{.path = file.path};
        if (file.path == "art/a.obj") made.inputs = file.side_files = {"art/a.mtl", "maps/skin.png"};
        queued.run.results[file.path] = results.record(made, {});
      }
      plan.take(queued.run);
      queued.run.status = ledger::Status::succeeded;
      ledger.put(queued.run);
    }
    ledger.put_progress("main", plan.progress());
    return paths;
  }

  void SetUp() override {
    save("art/a.obj", "a");
    save("art/b.obj", "b");
    save(action_file, lod_action("cap: 100"));
    ASSERT_THAT(work(), ElementsAre("art/a.obj", "art/b.obj"));
  }

  test::Scratch scratch;
  git::Repository repository{scratch / "hub.git"};
  git::Tips tips{.default_branch = "main"};
  ledger::Ledger ledger{repository, {}};
  Snapshot snapshot{repository, tips, ledger};
};

TEST_F(PlanTest, NewSettingsMakeEveryFileDueUnlessTheTipHasTheirResult) {
  save(action_file, lod_action("cap: 200"));
  EXPECT_THAT(work(), ElementsAre("art/a.obj", "art/b.obj"));
  save(action_file, lod_action("cap: 100"));
  EXPECT_THAT(work(), IsEmpty());
}

TEST_F(PlanTest, OverrideMakesOnlyItsFilesDue) {
  save(action_file, lod_action("cap: 100, overrides: {art/b.obj: {cap: 50}}"));
  EXPECT_THAT(work(), ElementsAre("art/b.obj"));
}

TEST_F(PlanTest, RewordedActionMakesNothingDue) {
  save(action_file, "# Chains\n" + lod_action("cap: 100"));
  EXPECT_THAT(work(), IsEmpty());
}

TEST_F(PlanTest, SideFileMakesItsMeshDue) {
  save("art/a.mtl", "newmtl skin");
  EXPECT_THAT(work(), ElementsAre("art/a.obj"));
  save("maps/Skin.PNG", "outside `paths`, and in another case");
  EXPECT_THAT(work(), ElementsAre("art/a.obj"));
  save("art/unused.png", "nothing asks for it");
  EXPECT_THAT(work(), IsEmpty());
}

TEST_F(PlanTest, ForgedLedgerCannotNameOtherFiles) {
  ledger::BranchProgress forged = ledger.progress("main");
  forged.at("lod.yml").waiting = {
      {.path = "art/../../x.obj", .kind = actions::Kind::deleted}, {.path = action_file}, {.path = "art/absent.obj"}};
  ledger.put_progress("main", forged);
  EXPECT_THAT(work(), IsEmpty());
}

}  // namespace
}  // namespace runner::scheduling
