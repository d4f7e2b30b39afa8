// Whether lod0 is good, wherever a person would look.
#include <regex>

#include <nlohmann/json.hpp>

#include "tests/support/meshes.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* meshes_action = ".interlinked/actions/meshes.yml";

class Verdict : public Studio {
 protected:
  Verdict() {
    maker.remove(".interlinked");
    maker.runner({"init", ".", "--template", "roblox"});
    maker.write("Characters/hero.obj", obj_text(torus(40)));
  }

  void edit_action(const std::string& from, const std::string& to) const {
    std::string action = maker.read(meshes_action);
    maker.write(meshes_action, action.replace(action.find(from), from.size(), to));
  }

  Result lod(Words options) const {
    options.insert(options.begin(), {"lod", "Characters/hero.obj", "--levels", "1"});
    return maker.try_runner(options);
  }

  void name_texture(const std::string& texture) const {
    maker.write("Characters/hero.mtl", "newmtl skin\nmap_Kd " + texture + "\n");
    maker.write("Characters/hero.obj", "mtllib hero.mtl\nusemtl skin\n" + obj_text(torus(20)));
  }
};

TEST_F(Verdict, AGoodLod0IsCalledGood) {
  EXPECT_THAT(lod({"--strict"}).errors, HasSubstr("lod0 is good: it is the whole model, uncut"));
  EXPECT_THAT(lod({"--cap", "3000"}).errors, HasSubstr("lod0 is good: it is hard to tell from the model"));
  EXPECT_EQ(nlohmann::json::parse(lod({"--json"}).output)["meshes"][0]["good"], true);
}

TEST_F(Verdict, APoorLod0IsToldWithACapAtWhichItPasses) {
  for (const char* measure : {"surface", "looks"}) {
    const auto with_cap = [&](const std::string& cap, const char* more) {
      return lod(
          {"--surface", "0", "--looks", "0", "--for", "**", std::string("--") + measure, "0.97", "--cap", cap, more});
    };
    const Result poor = with_cap("30", "--sheet");
    EXPECT_EQ(poor.status, 0);
    EXPECT_THAT(poor.errors, AllOf(HasSubstr("lod0 needs attention"), HasSubstr(std::string("`") + measure + "` is 0."),
                                   Not(HasSubstr("is good"))));
    std::smatch cure;
    ASSERT_TRUE(std::regex_search(poor.errors, cure, std::regex("passes with a cap of ([0-9]+)"))) << poor;
    EXPECT_LT(std::stoi(cure[1]), 3200);
    EXPECT_EQ(with_cap(cure[1], "--strict").status, 0);
  }
}

TEST_F(Verdict, NoCapIsAdvisedThatThePresetForbids) {
  EXPECT_THAT(lod({"--preset", "arm", "--surface", "0.9999"}).errors, HasSubstr("Roblox takes 1248"));
}

TEST_F(Verdict, StrictKeepsTheOldChain) {
  lod({});
  const std::string old = maker.read("Characters/hero.lod0.obj");
  for (const Words& fault : {Words{"--cap", "20", "--strict"}, Words{"--preset", "body", "--strict"}}) {
    const Result result = lod(fault);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.errors, HasSubstr("`strict` refuses it"));
    EXPECT_EQ(maker.read("Characters/hero.lod0.obj"), old);
  }
}

TEST_F(Verdict, ALod0WithoutItsTexturesIsNotCalledGood) {
  const auto warns = [](const char* text) { return AllOf(HasSubstr(text), HasSubstr("needs attention")); };
  name_texture("skin.png");
  EXPECT_THAT(lod({}).errors, warns("cannot find skin.png; put it beside the mesh"));
  maker.write("Characters/skin.png", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n");
  EXPECT_THAT(lod({}).errors, AllOf(warns("skin.png; fetch it with `git lfs pull`"), Not(HasSubstr("cannot find"))));
  maker.write("Characters/skin.png", "II*, as a TIFF begins");
  EXPECT_THAT(lod({"--format", "glb"}).errors, warns("skin.png; save it as PNG or JPEG"));

  ASSERT_TRUE(lod({"--sheet"}).ok());
  const std::string whole = maker.read("Characters/hero.lods.png");
  maker.write("Characters/skin.png", whole);
  EXPECT_THAT(lod({}).errors, HasSubstr("lod0 is good"));
  maker.write("Characters/skin.png", whole.substr(0, whole.size() / 2));
  EXPECT_THAT(lod({}).errors, warns("cannot read skin.png"));
  maker.remove("Characters/hero.mtl");
  EXPECT_THAT(lod({}).errors, warns("cannot find hero.mtl"));
}

TEST_F(Verdict, NorIsAPersonsOwn) {
  maker.write("Characters/hero.lod0.obj", "o mine\n" + obj_text(torus(5)));
  EXPECT_THAT(lod({}).errors, AllOf(HasSubstr("neither replaced nor checked"), HasSubstr("needs attention")));
}

TEST_F(Verdict, TheRunAndItsMessageSayWhatNeedsAttention) {
  edit_action("looks: 0.80", "overrides: {'**/rock.obj': {cap: 20}}");
  settle("Characters/rock.obj", obj_text(torus(30)));
  const RunRecord run = runs_of(maker).back();
  EXPECT_EQ(run.status, "succeeded");
  EXPECT_THAT(run.reason, AllOf(StartsWith("Characters/rock.obj needs attention"), HasSubstr("with a cap of")));
  EXPECT_EQ(hub.git({"log", "-1", "--format=%B"}),
            "1 mesh needs attention (rock.obj), 1 is good (surface 1.00)\n\n" + run.reason + "\n");
  EXPECT_THAT(maker.runner({"runs"}), HasSubstr("succeeded with a warning"));

  edit_action("strict: false", "strict: true");
  maker.commit_and_push();
  work(maker, 1);
  EXPECT_THAT(runs_of(maker).back().reason, StartsWith("Characters/rock.obj: `strict` refuses it"));
}

TEST_F(Verdict, SoDoesARunWhoseScriptCallsRunnerLod) {
  maker.write(meshes_action,
              "on: {push: {paths: [Characters/*.obj]}}\nneeds: {read: ['**'], write: ['**/*.lod*']}\n"
              "steps: [{run: runner lod --cap 20, each: changed}]\n");
  settle("README", "words");
  EXPECT_THAT(runs_of(maker).back().reason, StartsWith("Characters/hero.obj needs attention"));
}

TEST_F(Verdict, TheTemplatesMessageCountsFailedMeshesAsFailed) {
  maker.write("Characters/a.obj", "v 0 0 0\nf 1 2 3\n");
  push("Characters/b.obj", "v 0 0 0\nf 1 2 3\n");
  work(maker, 1);
  EXPECT_EQ(runs_of(maker).back().message, "2 meshes failed, 1 is good (surface 1.00)");
}

TEST_F(Verdict, ARunReplacesWhatTheLedgerKnowsAndSparesAPersonsCompanion) {
  const std::string action = maker.read(meshes_action);
  maker.write(meshes_action, action.substr(0, action.find("steps:")) +
                                 "steps: [{run: 'head -n 9999 Characters/hero.obj > Characters/hero.lod1.obj'}]\n");
  maker.write("Characters/hero.lods.json", "{\"switch_at\": [10, 50]}\n");
  settle("README", "words");
  const std::string scripts = maker.read("Characters/hero.lod1.obj");
  maker.write(meshes_action, action);
  edit_action("looks: 0.80", "report: true");
  settle("Characters/hero.obj", obj_text(torus(41)));
  EXPECT_NE(maker.read("Characters/hero.lod1.obj"), scripts);
  EXPECT_EQ(maker.read("Characters/hero.lods.json"), "{\"switch_at\": [10, 50]}\n");
  EXPECT_THAT(maker.runner({"runs", "log", "2"}), HasSubstr("hero.lods.json: left alone"));
}

TEST_F(Verdict, TheTemplateLetsAnyMachineTakeATeammatesMesh) {
  maker.commit_and_push();
  work(world.clone("teammate"));
  EXPECT_THAT(hub.saved_files(), Contains("Characters/hero.lod0.obj"));
}

TEST_F(Verdict, ATextureOutsideReadFailsItsMeshAloneUntilThePatternIsAdded) {
  const std::string pattern = R"("Shared[[]2K]/*.png")";
  edit_action("looks: 0.80", "sheet: true");
  name_texture("../shared[2k]/SKIN.png");
  maker.write("Shared[2K]/skin.png", "not an image, but a file");
  push("Characters/pet.obj", obj_text(torus(10)));
  EXPECT_THAT(maker.try_runner({"run", "meshes"}).text(),
              AllOf(HasSubstr("outside `needs.read`"), Not(HasSubstr("added   Characters/hero"))));
  work(maker, 1);
  EXPECT_THAT(runs_of(maker).back().reason,
              HasSubstr("hero.obj: Shared[2K]/skin.png is in the project, but outside `needs.read`: add `" + pattern));
  EXPECT_THAT(hub.saved_files(),
              AllOf(Contains("Characters/pet.lod0.obj"), Not(Contains(StartsWith("Characters/hero.lod")))));
  EXPECT_THAT(runs_of(maker).back().message, StartsWith("1 mesh failed, 1 is good"));

  maker.pull();
  edit_action("read: [Characters/**", "read: [Characters/**, " + pattern);
  settle("README", "words");
  EXPECT_TRUE(maker.has("Characters/hero.lod0.obj"));
}

TEST_F(Verdict, AMeshWhoseLevelsAreNotSavedIsNotCountedAsGood) {
  edit_action("write: [Characters/**", "write: [Props/**");
  settle("README", "words");
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("hero.obj needs attention: its outputs are not saved"));
}

TEST_F(Verdict, NoScriptsWorkOnLevelsWithoutTheirTextureIsSaved) {
  edit_action("save:\n", "  - run: cp Characters/hero.lod0.obj Characters/copy.lod0.txt\nsave:\n");
  name_texture("../Shared/skin.png");
  push("Shared/skin.png", "not an image, but a file");
  work(maker, 1);
  EXPECT_THAT(hub.saved_files(), Not(Contains(HasSubstr(".lod"))));
  EXPECT_THAT(statuses_of(maker), ElementsAre("failed"));
}

}  // namespace
}  // namespace test
