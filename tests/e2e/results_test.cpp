// What the ledger records of each mesh: when it is cut, reused, or fails alone.
#include "runner/text.hpp"
#include "tests/support/lfs.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

class Results : public Studio {
 protected:
  Results() {
    maker.remove(copy_file);
    set("");
  }

  void set(std::string_view settings, std::string_view more = "") const {
    maker.write(".interlinked/actions/meshes.yml",
                fmt::format(R"(on: {{push: {{paths: [art/*.obj], kinds: [added, changed, deleted]}}}}
needs: {{read: [art/**], write: [art/*.lod*.*, notes]}}
save: {{message: "{{verdict}}"}}
steps:
  - uses: lod-chain
    with: {{{}}}
{}
)",
                            settings, more));
  }

  std::string last_log() const { return maker.runner({"runs", "log", std::to_string(runs_of(maker).back().number)}); }
  std::string why(const std::string& file) const { return maker.runner({"runs", "why", file}); }
  const testing::Matcher<std::string> was_reused =
      AllOf(HasSubstr("reused what run 1 made"), Not(HasSubstr("== Step")));
};

TEST_F(Results, RevertBringsTheOldLevelsBackWithTheirWarning) {
  const std::string mesh = "mtllib lost.mtl\nusemtl red\n" + hill(1);
  settle("art/a.obj", mesh);
  const std::string level = hub.saved("art/a.lod1.obj");
  settle("art/a.obj", obj_text(torus(60)));
  ASSERT_TRUE(maker.has("art/a.lod3.obj"));
  settle("art/a.obj", mesh);
  EXPECT_THAT(last_log(), was_reused);
  EXPECT_EQ(hub.saved("art/a.lod1.obj"), level);
  EXPECT_FALSE(maker.has("art/a.lod3.obj"));
  const std::vector<RunRecord> runs = runs_of(maker);
  EXPECT_THAT(runs.back().reason, AllOf(HasSubstr("lost.mtl"), runs.front().reason));
  EXPECT_EQ(runs.back().message, runs.front().message);
  expect_settled();
}

TEST_F(Results, AnotherBranchReusesLevelsInLfs) {
  use_lfs(maker, {"*.obj"});
  const std::string start = maker.commit_and_push();
  settle("art/a.obj", hill(1));
  maker.git({"switch", "--quiet", "--create", "topic", start});
  maker.write("art/a.obj", hill(1));
  maker.commit("the same mesh");
  maker.git({"push", "--quiet", "origin", "topic"});
  work();
  EXPECT_THAT(last_log(), was_reused);
  EXPECT_THAT(hub.saved("art/a.lod1.obj", "topic"), AllOf(HasSubstr(pointer_start), hub.saved("art/a.lod1.obj")));
}

TEST_F(Results, DeletedLevelComesBackAndAnEditedOneStays) {
  settle("art/a.obj", hill(1));
  maker.remove("art/a.lod1.obj");
  settle("art/a.lod2.obj", hill(2));
  EXPECT_TRUE(maker.has("art/a.lod1.obj"));
  EXPECT_EQ(hub.saved("art/a.lod2.obj"), hill(2));
  EXPECT_THAT(why("art/a.lod2.obj"), AllOf(HasSubstr("does not follow art/a.obj"), Not(HasSubstr("up to date"))));
  expect_settled();
}

TEST_F(Results, ScriptThatRewritesItsMeshIsNotRunOnItsOwnWork) {
  maker.write(".interlinked/actions/meshes.yml", R"(on: {push: {paths: [art/a.obj]}}
needs: {read: [art/**], write: [art/**]}
steps: [{run: 'echo "# scaled" >>art/a.obj'}, {uses: lod-chain}]
)");
  settle("art/a.obj", hill(1));
  maker.remove("art/a.lod1.obj");
  settle("art/a.lod0.obj", hill(2));
  EXPECT_EQ(hub.saved("art/a.obj"), hill(1) + "# scaled\n");
  EXPECT_THAT(why("art/a.obj"), AllOf(HasSubstr("out of date"), HasSubstr("runs add")));
}

TEST_F(Results, ReuseDoesNoMoreThanACutWould) {
  settle("art/a.obj", hill(1));
  set("format: glb");
  settle("README", "words");
  set("");
  settle("README", "other words");
  EXPECT_THAT(hub.saved_files(), IsSupersetOf({"art/a.lod0.obj", "art/a.lod0.glb"}));

  settle("art/a.obj", hill(2));
  const std::string file = ".interlinked/actions/meshes.yml";
  maker.write(file, runner::replaced(maker.read(file), "lod*.*", "lod0.obj"));
  push("art/a.obj", hill(1));
  work(maker, 1);
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("outside `needs.write`"));
}

TEST_F(Results, RunThatAPersonAsksForCutsAnew) {
  settle("art/a.obj", hill(1));
  maker.runner({"runs", "add", "meshes"});
  work();
  EXPECT_THAT(last_log(), HasSubstr("2048 triangles"));
}

TEST_F(Results, WhyNamesEachCause) {
  maker.write("art/a.mtl", "newmtl red\nKd 1 0 0\n");
  push("art/a.obj", "mtllib a.mtl\nusemtl red\n" + hill(1));
  EXPECT_THAT(why("art/a.obj"), AllOf(HasSubstr("no run has made its outputs"), HasSubstr("Its run waits")));
  settle("README", "words");
  EXPECT_THAT(why("art/a.obj"), HasSubstr("up to date: run 1 made"));
  EXPECT_THAT(why("art/a.lod1.obj"), HasSubstr("output of meshes.yml, from run 1"));
  EXPECT_THAT(why("README"), HasSubstr("No action takes it"));
  push("art/a.mtl", "newmtl red\nKd 0 1 0\n");
  EXPECT_THAT(why("art/a.obj"), HasSubstr("art/a.mtl has changed since run 1"));
  set("cap: 900");
  maker.commit_and_push();
  EXPECT_THAT(why("art/a.obj"), HasSubstr("cap=900"));
  push("art/a.obj", "f 1 2 3\n");
  work(maker, 1);
  EXPECT_THAT(why("art/a.obj"), HasSubstr("It failed in run 2"));
  maker.write("art/new.obj", hill(1));
  EXPECT_THAT(why("art/new.obj"), HasSubstr("The hub does not have your file"));
  EXPECT_THAT(maker.try_runner({"runs", "why", "art/none.obj"}).text(), HasSubstr("neither your folder nor the hub"));
}

TEST_F(Results, MeshThatIsTooLargeFailsAloneAndLaterStepsRun) {
  set("", "  - run: echo done >notes");
  maker.write("art/huge.obj", obj_text(torus(500)));
  push("art/small.obj", hill(1));
  EXPECT_EQ(maker.try_runner({"start", "--once", "--max-memory", "48MB"}).status, 1);
  EXPECT_THAT(runs_of(maker).back().reason, AllOf(HasSubstr("art/huge.obj"), HasSubstr("--max-memory")));
  EXPECT_THAT(hub.saved_files(), IsSupersetOf({"art/small.lod0.obj", "notes"}));
  expect_settled();
}

TEST_F(Results, MeshThatIsTooSlowFailsAlone) {
  set("overrides: {art/slow.obj: {preset: accessory, bake: always, texture: 4096}}", "    timeout-minutes: 0.02");
  maker.write("art/slow.obj", obj_text(torus(400)));
  push("art/small.obj", hill(1));
  work(maker, 1);
  EXPECT_THAT(runs_of(maker).front().reason, AllOf(HasSubstr("art/slow.obj"), HasSubstr("time limit")));
  EXPECT_THAT(hub.saved_files(), AllOf(Contains("art/small.lod0.obj"), Not(Contains("art/slow.lod0.obj"))));
  expect_settled();
}

// The ledger is turned into what format 1 would hold: no results, and a mesh's levels among its side files.
TEST_F(Results, LedgerOfFormat1CutsNothingAgain) {
  maker.write("art/b.obj", hill(2));
  maker.write("art/a.mtl", "newmtl red\nKd 1 0 0\n");
  settle("art/a.obj", "mtllib a.mtl\nusemtl red\n" + hill(1));
  const Folder ledger = world.clone("ledger");
  ledger.git({"fetch", "--quiet", "origin", "refs/runner/ledger"});
  ledger.git({"checkout", "--quiet", "FETCH_HEAD"});
  const Result edited = ledger.run({"python3", "-c", R"(import glob, json
def edit(name, change):
    record = json.load(open(name))
    change(record)
    json.dump(record, open(name, "w"))
def name_levels(run):
    for file in run["files"]:
        levels = [output["path"] for output in run["outputs"] if output["path"].startswith(file["path"][:-3])]
        file["side_files"] = file.get("side_files", []) + levels
edit("ledger.json", lambda summary: summary.update(version=1))
edit("runs/0/1.json", name_levels)
for name in glob.glob("files/*/*"):
    edit(name, lambda histories: [history.pop("results", None) for _, history in histories]))"});
  ASSERT_TRUE(edited.ok()) << edited;
  ledger.git({"push", "--quiet", "origin", ledger.commit() + ":refs/runner/ledger"});

  EXPECT_THAT(why("art/a.obj"), HasSubstr("up to date: run 1 made"));
  set("", "name: Renamed");
  settle("art/c.obj", hill(3));
  EXPECT_THAT(hub.saved("ledger.json", "refs/runner/ledger"), HasSubstr(R"("version":2)"));
  EXPECT_THAT(last_log(), AllOf(HasSubstr("art/c.obj"), Not(HasSubstr("art/a.obj")), Not(HasSubstr("art/b.obj"))));
  EXPECT_THAT(why("art/b.obj"), HasSubstr("up to date: run 1 made"));
  settle("art/a.mtl", "newmtl red\nKd 0 1 0\n");
  EXPECT_THAT(last_log(), AllOf(HasSubstr("art/a.obj"), Not(HasSubstr("art/b.obj"))));
  EXPECT_THAT(statuses_of(maker), ElementsAre("succeeded", "succeeded", "succeeded"));
}

}  // namespace
}  // namespace test
