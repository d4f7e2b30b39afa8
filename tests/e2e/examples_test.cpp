// The projects in examples/, each through a push, a machine and the sandbox.
#include <fmt/core.h>

#include "tests/support/meshes.hpp"
#include "tests/support/server.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAre;

class Examples : public Studio {
 protected:
  void use(const char* example) const {
    maker.remove(".interlinked");
    fs::copy(fs::path(SOURCE_FOLDER) / "examples" / example, maker.path(), fs::copy_options::recursive);
    EXPECT_THAT(maker.try_runner({"check"}).text(), Not(HasSubstr("warning")));
  }

  std::string log_of(int run) const { return maker.runner({"runs", "log", std::to_string(run)}); }
};

TEST_F(Examples, AccessoryIsCutToItsBudget) {
  use("accessories");
  settle("Accessories/halo.obj", obj_text(torus(60)));
  EXPECT_THAT(hub.saved_files(),
              IsSupersetOf({"Accessories/halo.lod0.glb", "Accessories/halo.lod2.glb", "Accessories/halo.lods.png"}));
  EXPECT_THAT(log_of(1), ContainsRegex("7200 triangles -> lod0 (4000|39[0-9][0-9]) "));
  expect_settled();
}

TEST_F(Examples, TexturesShrinkAndGoWithTheirSources) {
  use("textures");
  fs::create_directory(maker / "Textures");
  ASSERT_TRUE(maker.run({"convert", "-size", "2048x64", "gradient:red-blue", "wide.png"}).ok());
  ASSERT_TRUE(maker.run({"convert", "-size", "16x16", "xc:green", "Textures/tiny.JPG"}).ok());
  settle("Textures/old wall %d[1].png", maker.read("wide.png"));
  maker.write("shrunk.png", hub.saved("Textures/old wall %d[1].small.png"));
  EXPECT_EQ(maker.run({"identify", "-format", "%m %G, ", "shrunk.png", "Textures/tiny.small.JPG"}).output,
            "PNG 1024x32, JPEG 16x16, ");

  maker.remove("Textures/tiny.JPG");
  maker.commit_and_push();
  work();
  EXPECT_THAT(hub.saved_files(), Not(Contains("Textures/tiny.small.JPG")));
}

TEST_F(Examples, BudgetNamesEveryFaultUntilItIsMended) {
  use("budget");
  maker.write("hero.obj", obj_text(torus(40)));
  maker.runner({"lod", "hero.obj", "--format", "glb", "--levels", "1"});
  maker.write("hero.glb", maker.read("hero.lod0.glb"));
  maker.write("hero.fbx", "not a mesh");
  maker.write("Props/broken.obj", "v 0 0 0\nf 1 2 3\n");
  push("props/Yard/cart.obj", obj_text(torus(40)));
  work(maker, 1);
  EXPECT_THAT(log_of(1), AllOf(HasSubstr("props/Yard/cart.obj: 3200 triangles, 1200 over its 2000"),
                               HasSubstr("Props/broken.obj: "), Not(ContainsRegex("hero.(obj|glb): "))));

  maker.remove("Props");
  maker.remove("hero.fbx");
  const std::string mended = push("props/Yard/cart.obj", obj_text(torus(30)));
  work();
  EXPECT_THAT(statuses_of(maker), ElementsAre("failed", "succeeded"));
  EXPECT_EQ(hub.tip(), mended);
}

class Upload : public Examples {
 protected:
  static constexpr const char* api_key = "mock-key-5Tq8";

  // The action file alone holds the address, and is saved only once that is the mock's.
  Upload() {
    use("upload");
    constexpr const char* upload_action = ".interlinked/actions/upload.yml";
    std::string action = maker.read(upload_action);
    const auto swap = [&](std::string_view old, const std::string& text) {
      action.replace(action.find(old), old.size(), text);
    };
    swap("https://apis.roblox.com", fmt::format("http://127.0.0.1:{}", port));
    swap(R"(ROBLOX_CREATOR: "")", "no_proxy: 127.0.0.1\n  ROBLOX_CREATOR: group:77");
    if ((action + maker.read(".interlinked/actions/upload.py")).contains("roblox.com")) {
      throw std::logic_error("the example still names the real service");
    }
    maker.write(upload_action, action);
    maker.commit_and_push();
  }

  void grant(const std::string& key) const {
    runner::os::Command command =
        maker.command({RUNNER_PROGRAM, "secret", "set", "ROBLOX_API_KEY", "--action", "upload"});
    command.input = key;
    ASSERT_TRUE(runner::os::run(command).ok());
  }

  void upload(int expected_status) const {
    const Result result = maker.try_runner({"start", "--once", "--share-network"});
    EXPECT_EQ(result.status, expected_status) << result;
    maker.pull();
  }

  Folder cloud = world.user("cloud");
  int port = free_port();
  Server server{
      cloud.command({"/usr/bin/python3", SOURCE_FOLDER "/tests/e2e/open_cloud.py", std::to_string(port), api_key}),
      port};
};

TEST_F(Upload, CreatesThenUpdatesAndKeepsIdsWhenAnotherMeshIsRefused) {
  grant(api_key);
  maker.write("Models/banned.obj", obj_text(torus(8)));
  push("Models/arch \"v2\".obj", obj_text(torus(10)));
  upload(1);
  EXPECT_THAT(statuses_of(maker), UnorderedElementsAre("succeeded", "failed"));
  EXPECT_THAT(log_of(1) + log_of(2), HasSubstr("The name is not allowed."));
  EXPECT_THAT(hub.saved("Models/arch \"v2\".asset.json"), HasSubstr(R"("assetId": "9000000001")"));
  EXPECT_EQ(cloud.read("9000000001.1.glb"), maker.read("Models/arch \"v2\".lod0.glb"));

  push("Models/arch \"v2\".obj", obj_text(torus(12)));
  upload(0);
  EXPECT_EQ(cloud.read("9000000001.2.glb"), maker.read("Models/arch \"v2\".lod0.glb"));
  EXPECT_THAT(hub.saved("Models/arch \"v2\".asset.json"), HasSubstr(R"("revisionId": "2")"));

  maker.runner({"runs", "add", "upload", "Models/arch \"v2\".obj"});
  upload(0);
  EXPECT_THAT(log_of(4), HasSubstr("asset 9000000001 is up to date"));
}

TEST_F(Upload, WrongKeyIsNamedAsTheCause) {
  grant("another-key");
  push("Models/arch.obj", obj_text(torus(10)));
  upload(1);
  EXPECT_THAT(log_of(1), HasSubstr("Models/arch.obj: Roblox refused the key (401)"));
}

}  // namespace
}  // namespace test
