// The main job, from a mesh to its chain: with the built-in step, and with ifile's own action.
#include <nlohmann/json.hpp>

#include "runner/os/os.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* meshes_action = ".interlinked/actions/meshes.yml";

std::string mesh_of(int rings) {
  return obj_text(torus(rings));
}

TEST(Walkthrough, FromAnEmptyFolderToAChain) {
  const World world;
  const Folder desk = world.user("maker");
  desk.runner({"init", "my-game", "--template", "roblox"});
  desk.runner({"link", "my-game"});
  const Folder game = desk.folder("my-game");
  const Machine machine(desk, {"--in", "my-game"});
  game.write("Characters/hero.obj", mesh_of(40));
  desk.runner({"save", "my-game", "-m", "the hero mesh"});
  desk.runner({"push", "my-game"});
  wait_until([&] { return statuses_of(game) == Words{"succeeded"}; });
  desk.runner({"sync", "my-game"});

  EXPECT_TRUE(game.has("Characters/hero.lod1.obj"));
  EXPECT_THAT(desk.runner({"runs", "--in", "my-game"}), HasSubstr("1 mesh is good (surface 1.00)"));
  EXPECT_THAT(desk.runner({"runs", "log", "1", "--in", "my-game"}),
              ContainsRegex("Characters/hero.obj: [0-9]+ triangles -> lod0 [0-9]+ \\(looks 1.000"));

  desk.write("run.json", nlohmann::json::parse(game.runner({"runs", "--json"})).at(0).dump());
  const Result checked =
      desk.run({"/usr/bin/python3", "-m", "jsonschema", "-i", "run.json", SOURCE_FOLDER "/schemas/run.schema.json"});
  EXPECT_TRUE(checked.ok()) << checked;
}

class Chains : public Studio {
 protected:
  Chains() {
    maker.remove(".interlinked");
    maker.runner({"init", ".", "--template", "roblox"});
  }
};

TEST_F(Chains, BadMeshKeepsItsOldChainAndStopsNoOther) {
  settle("Characters/hero.obj", mesh_of(40));
  const std::string old_level = hub.saved("Characters/hero.lod1.obj");
  maker.write("Characters/hero.obj", "v 0 0 0\nf 1 2 3\n");
  push("Characters/pet.obj", mesh_of(30));
  work(maker, 1);

  EXPECT_EQ(hub.saved("Characters/hero.lod1.obj"), old_level);
  EXPECT_THAT(hub.saved_files(), Contains("Characters/pet.lod0.obj"));
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("Characters/hero.obj: line 2"));
  expect_settled();
}

TEST_F(Chains, DeletedMeshTakesItsChainButNotAPersonsLevel) {
  settle("Characters/hero.obj", mesh_of(40));
  maker.write("Characters/hero.lod1.obj", maker.read("Characters/hero.lod1.obj") + "v 1 2 3\n");
  maker.remove("Characters/hero.obj");
  settle("README", "gone");
  EXPECT_FALSE(maker.has("Characters/hero.lod0.obj"));
  EXPECT_TRUE(maker.has("Characters/hero.lod1.obj"));
  EXPECT_EQ(hub.git({"log", "-1", "--format=%B"}), "1 mesh was deleted, with its levels\n");
}

TEST_F(Chains, LevelsThatAPersonPushesAreNotCounted) {
  maker.write("Characters/pet.lod0.obj", mesh_of(10));
  settle("Characters/hero.obj", mesh_of(40));
  EXPECT_EQ(runs_of(maker).back().count, 1);
}

TEST_F(Chains, SideFileCutsItsMeshAgain) {
  maker.write("Characters/hero.mtl", "newmtl skin\n");
  settle("Characters/hero.obj", "mtllib hero.mtl\nusemtl skin\n" + mesh_of(40));
  settle("Characters/hero.mtl", "newmtl skin\nKd 1 0 0\n");
  EXPECT_THAT(maker.runner({"runs", "log", "2"}), HasSubstr("Characters/hero.obj: 3200 triangles"));
  EXPECT_EQ(runs_of(maker).back().count, 1);
}

TEST_F(Chains, MergingAFinishedBranchCutsNothingAgain) {
  maker.write("Characters/hero.mtl", "newmtl skin\n");
  maker.write("Characters/old.obj", mesh_of(20));
  settle("Characters/hero.obj", "mtllib hero.mtl\nusemtl skin\n" + mesh_of(20));
  maker.git({"switch", "-qc", "topic"});
  settle("Characters/hero.mtl", "newmtl skin\n# The levels stay as they are.\n");
  settle("Characters/old.obj", mesh_of(21));
  maker.remove("Characters/old.obj");
  settle("README", "words");
  maker.git({"switch", "-q", "main"});
  maker.git({"merge", "-q", "--squash", "topic"});
  maker.commit_and_push();
  expect_settled();
}

TEST_F(Chains, EveryFormatComesBackThroughTheTemplate) {
  const auto meshes = reference_file("meshes");
  if (!meshes) GTEST_SKIP() << "the reference material is absent";
  for (const char* name : {"fbx/jeep/jeep1.fbx", "fbx/jeep/jeep1.jpg", "gltf/Fox.glb", "roblox/v2.00_head.mesh"}) {
    maker.write(std::string("Characters/") + name, runner::os::read_file(*meshes / name));
  }
  settle("README", "words");
  for (const char* name : {"fbx/jeep/jeep1.lod0.glb", "gltf/Fox.lod0.glb", "roblox/v2.00_head.lod0.mesh"}) {
    EXPECT_TRUE(maker.has(std::string("Characters/") + name)) << name;
  }
  EXPECT_THAT(maker.read("Characters/fbx/jeep/jeep1.lod0.glb"), HasSubstr("image/jpeg"));
  EXPECT_EQ(runs_of(maker).back().count, 3);
}

TEST_F(Chains, DeletedLevelIsMadeAgain) {
  settle("Characters/hero.obj", mesh_of(40));
  maker.remove("Characters/hero.lod1.obj");
  settle("README", "words");
  EXPECT_TRUE(maker.has("Characters/hero.lod1.obj"));
  expect_settled();
}

TEST_F(Chains, OverridesGiveMeshesTheirOwnSettings) {
  std::string action = maker.read(meshes_action);
  action.insert(action.find("save:\n"),
                "      cap: 3000\n      overrides:\n        '**/Arms/**': {preset: arm, levels: 1}\n");
  maker.write(meshes_action, action);
  maker.write("Characters/Arms/left.obj", mesh_of(40));
  settle("Characters/hero.obj", mesh_of(40));
  const std::string log = maker.runner({"runs", "log", "1"});
  EXPECT_THAT(log, ContainsRegex("left.obj: 3200 triangles -> lod0 12[0-4][0-9] [^,]*\n"));
  EXPECT_THAT(log, ContainsRegex("hero.obj: 3200 triangles -> lod0 (3000|29..) .*, lod1"));
}

// ifile's doc and scripts are reference material, and its first step needs the npm registry.
class IfileAction : public Studio {
 protected:
  void SetUp() override {
    const auto ifile = reference_file("ifile");
    if (!ifile) GTEST_SKIP() << "the reference material is absent";
    maker.remove(".interlinked");
    for (const char* name : {"meshes.yml", "lod-chain.mjs", "measure.mjs"}) {
      maker.write(std::string(".interlinked/actions/") + name, runner::os::read_file(*ifile / name));
    }
    maker.write("Characters/hero.obj", mesh_of(40));
  }

  // Runs the action through the hub, then `command` by hand in a plain clone, and compares all that they made.
  void expect_same_as(const std::string& command) const {
    maker.commit_and_push();
    const Folder by_hand = world.clone("by-hand");
    const Result made =
        by_hand.run({"sh", "-ec", "export FILE=Characters/hero.obj IFILE_OUTPUT=$HOME/values; " + command});
    ASSERT_TRUE(made.ok()) << made;
    // Where the sandbox cannot have a network of its own, npm needs the machine's.
    const Result worked = access("/dev/net/tun", W_OK) == 0 ? maker.try_runner({"start", "--once"})
                                                            : maker.try_runner({"start", "--once", "--share-network"});
    ASSERT_TRUE(worked.ok()) << worked << maker.runner({"runs", "log", "1"});

    by_hand.git({"add", "Characters"});
    EXPECT_EQ(hub.tip("main^{tree}"), by_hand.git({"write-tree"}));
    EXPECT_THAT(hub.saved_files(), Contains("Characters/hero.lod1.obj"));
    const std::string score = runner::os::read_file(by_hand.home() / "values").substr(std::size("score"), 6);
    EXPECT_EQ(hub.git({"log", "-1", "--format=%B"}), "LOD chain for 1 meshes, worst score " + score + "\n");
  }
};

TEST_F(IfileAction, RunsUnchanged) {
  expect_same_as(
      "npm install --silent --no-audit --no-fund --no-save meshoptimizer@1.0.1; node "
      ".interlinked/actions/lod-chain.mjs");
}

TEST_F(IfileAction, RunnerLodStandsInForItsScript) {
  std::string action = maker.read(meshes_action);
  const auto steps = action.find("steps:");
  maker.write(meshes_action,
              action.replace(steps, action.find("save:\n") - steps, "steps: [{run: runner lod, each: changed}]\n"));
  expect_same_as(RUNNER_PROGRAM " lod");
  EXPECT_THAT(statuses_of(maker), ElementsAre("succeeded"));
}

}  // namespace
}  // namespace test
