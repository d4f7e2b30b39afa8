// Several actions in one project: one's outputs set another off, or two want the same file.
#include "tests/support/lfs.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

class Pipelines : public Studio {
 protected:
  Pipelines() { maker.remove(copy_file); }

  // Copies `FROM/a` to `to`.
  void add_script(const std::string& name, std::string_view from, std::string_view to, std::string_view more = "") {
    maker.write(".interlinked/actions/" + name + ".yml", fmt::format(R"(on: {{push: {{paths: [{0}/**]{2}}}}}
needs: {{read: [{0}/**], write: [{1}]}}
steps: [{{run: 'mkdir -p $(dirname {1}); cat {0}/* >{1}'}}]
)",
                                                                     from, to, more));
  }

  void add_chain(const std::string& name, std::string_view paths, std::string_view settings) {
    maker.write(".interlinked/actions/" + name + ".yml", fmt::format(R"(on: {{push: {{paths: [{}]}}}}
needs: {{read: [art/**], write: [art/*.lod*.*]}}
steps: [{{uses: lod-chain, with: {{{}}}}}]
)",
                                                                     paths, settings));
  }

  std::string checked() const { return maker.try_runner({"check"}).text(); }
};

TEST_F(Pipelines, MeshThatAScriptWritesGetsItsChainEachTime) {
  add_script("export", "in", "art/hill.obj");
  add_chain("meshes", "art/*.obj", "levels: 1");
  EXPECT_THAT(checked(), Not(HasSubstr("warning")));
  settle("in/a", hill(1));
  const std::string first = hub.saved("art/hill.lod0.obj");
  settle("in/a", hill(5));
  EXPECT_NE(hub.saved("art/hill.lod0.obj"), first);
  EXPECT_THAT(statuses_of(maker), AllOf(SizeIs(4), Each("succeeded")));
  expect_settled();
}

TEST_F(Pipelines, ScriptTakesOutputsOnlyIfItNamesTheirAction) {
  add_script("first", "in", "mid/a");
  add_script("second", "mid", "out/a");
  EXPECT_THAT(checked(), AllOf(HasSubstr("will not set second.yml off"), HasSubstr("outputs-of: [first]")));
  settle("in/a", "one");
  EXPECT_FALSE(maker.has("out/a"));
  EXPECT_THAT(maker.runner({"runs", "why", "mid/a"}), HasSubstr("do not set it off"));

  add_script("second", "mid", "out/a", ", outputs-of: first");
  EXPECT_THAT(checked(), Not(HasSubstr("warning")));
  settle("README", "words");
  EXPECT_EQ(hub.saved("out/a"), "one");
  settle("in/a", "two");
  EXPECT_EQ(hub.saved("out/a"), "two");
  expect_settled();
}

TEST_F(Pipelines, PushWaitsForEveryStage) {
  add_script("export", "in", "art/hill.obj");
  add_chain("meshes", "art/*.obj", "levels: 1");
  add_script("pack", "art", "out/pack", ", outputs-of: [meshes]");
  maker.write("in/a", hill(1));
  maker.commit();
  const Machine machine(maker);
  maker.runner({"push", "--wait"});
  EXPECT_THAT(hub.saved_files(), Contains("out/pack"));
}

TEST_F(Pipelines, CyclesAndUnknownNamesAreMistakes) {
  add_script("first", "in", "mid/a", ", outputs-of: second");
  add_script("second", "mid", "in/b", ", outputs-of: first");
  add_script("third", "mid", "out/a", ", outputs-of: frist");
  EXPECT_THAT(checked(), AllOf(HasSubstr("first.yml:1:1: error: `outputs-of` closes a cycle"),
                               HasSubstr("third.yml:1:1: error: there is no action `frist`")));
  push("in/a", "one");
  work(maker, 1);
  EXPECT_THAT(statuses_of(maker), ElementsAre("failed", "failed", "failed"));
  expect_settled();
}

TEST_F(Pipelines, ChainDoesNotTakeMeshesThatCameOfItsOwnLevels) {
  add_chain("meshes", "art/*.obj", "levels: 1");
  add_script("join", "art", "art/all.obj", ", outputs-of: meshes");
  EXPECT_THAT(checked(), HasSubstr("that would loop"));
  settle("art/hill.obj", hill(1));
  EXPECT_FALSE(maker.has("art/all.lod0.obj"));
  expect_settled();
}

TEST_F(Pipelines, SecondActionFailsOnALevelThatTheFirstWritesDifferently) {
  add_chain("hats", "art/hat*.obj", "cap: 500, levels: 1");
  add_chain("meshes", "art/*.obj", "levels: 1");
  EXPECT_THAT(checked(), HasSubstr("hats.yml and meshes.yml would both write"));
  maker.write("art/rock.obj", hill(2));
  push("art/hat.obj", hill(1));
  work(maker, 1);
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("hats.yml also writes art/hat.lod0.obj"));
  EXPECT_LT(hub.saved("art/hat.lod0.obj").size() * 2, hub.saved("art/rock.lod0.obj").size());

  maker.pull();
  maker.remove(".interlinked/actions/hats.yml");
  settle("README", "words");
  EXPECT_GT(hub.saved("art/hat.lod0.obj").size() * 2, hub.saved("art/rock.lod0.obj").size());
  expect_settled();
}

}  // namespace
}  // namespace test
