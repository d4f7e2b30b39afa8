// Git 3's defaults, on a Git that is new enough to have them as settings.
#include <array>
#include <cstdlib>

#include "runner/os/os.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/lfs.hpp"
#include "tests/support/server.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view sha256 = "[init]\ndefaultObjectFormat = sha256\n";
constexpr std::string_view reftable = "[init]\ndefaultRefFormat = reftable\n";
constexpr std::string_view explicit_bare = "[safe]\nbareRepository = explicit\n";

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs between tests.
class NewGit : public testing::Test {
 protected:
  void SetUp() override {
    const fs::path git = installed_program("git", "git");
    if (!fs::exists(git)) GTEST_SKIP() << "`scripts/setup --all` installs a new Git";
    setenv("PATH", (git.parent_path().string() + ":" + path_).c_str(), 1);
  }
  void TearDown() override { setenv("PATH", path_.c_str(), 1); }

  void configure(std::string_view settings) const {
    const Folder home(desk.home(), desk.home());
    home.write(".gitconfig", home.read(".gitconfig").append(settings));
  }

  void make_project() const {
    desk.runner({"init", "game", "--template", "roblox"});
    desk.runner({"link", "game"});
  }

  void publish(int height) const {
    game.write("Characters/hero.obj", hill(height));
    desk.runner({"save", "game", "-m", "the hero mesh"});
    desk.runner({"push", "game", "--wait"});
  }

  Folder hub() const { return {game.git({"remote", "get-url", "origin"}), desk.home()}; }

  World world;
  Folder desk = world.user("maker");
  Folder game = desk.folder("game");

 private:
  std::string path_ = runner::os::variable("PATH");
};
// NOLINTEND(concurrency-mt-unsafe)

constexpr std::array row_names{"Sha256", "Reftable", "ExplicitBare", "All"};

class NewDefaults : public NewGit, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(, NewDefaults,
                         testing::Values(sha256, reftable, explicit_bare,
                                         std::string(sha256).append(reftable).append(explicit_bare)),
                         [](const auto& row) { return row_names.at(row.index); });

TEST_P(NewDefaults, TheWalkthroughWorksAndThenWithLfs) {
  configure(GetParam());
  make_project();
  const Machine machine(game);
  publish(1);
  const std::string first = game.read("Characters/hero.lod1.obj");

  use_lfs(game, {"*.obj"});
  publish(2);
  EXPECT_THAT(game.saved("Characters/hero.lod1.obj"), StartsWith(pointer_start));
  EXPECT_THAT(game.read("Characters/hero.lod1.obj"), testing::AllOf(HasSubstr("\nf "), testing::Ne(first)));
  EXPECT_THAT(game.try_runner({"doctor"}).output, HasSubstr("lets you push"));

  game.write("Characters/hero.obj", hill(3));
  game.commit_and_push();
  wait_until([&] { return statuses_of(game) == Words(3, "succeeded"); });
  desk.git({"clone", "--quiet", hub().path(), "other"});
  EXPECT_THAT(desk.read("other/Characters/hero.lod1.obj"), HasSubstr("\nf "));
}

TEST_F(NewGit, LfsGoesOnWorkingWithAnOlderHub) {
  make_project();
  use_lfs(game, {"*.obj"});
  configure(explicit_bare);
  const Machine machine(game);
  publish(1);
  EXPECT_THAT(game.read("Characters/hero.lod1.obj"), HasSubstr("\nf "));
}

TEST_F(NewGit, SaveWaitsForACherryPickOrRevertInReftable) {
  configure(reftable);
  make_project();
  for (const char* text : {"1", "2", "3"}) {
    game.write("a.txt", text);
    game.commit();
  }
  for (const std::string command : {"cherry-pick", "revert"}) {
    game.try_git({command, "HEAD~"});
    game.git({"add", "a.txt"});
    EXPECT_THAT(game.try_runner({"save", "-m", "a"}).errors, HasSubstr("git " + command + " --abort"));
    game.git({command, "--abort"});
  }
}

TEST_F(NewGit, AKilledPushLeavesNoReftableLocked) {
  configure(reftable);
  make_project();
  game.commit();
  add_hook(hub(), "reference-transaction", R"(test "$1" = prepared || exit 0; rm "$0"; kill -KILL 0)");
  auto push = game.command({RUNNER_PROGRAM, "push"});
  push.detached = true;
  runner::os::run(push);
  EXPECT_TRUE(hub().has("reftable/tables.list.lock"));
  game.runner({"push"});
}

TEST_F(NewGit, TheCommandsThatConvertASha256ProjectWork) {
  configure(std::string(sha256).append(reftable).append(explicit_bare));
  desk.git({"init", "--quiet", "game"});
  use_lfs(game, {"*.obj"});
  game.write("Characters/old.obj", hill(1));
  game.commit("an old save");
  game.write("unsaved.txt", "unsaved");
  for (const char* command : {"link", "doctor"}) EXPECT_THAT(game.try_runner({command}).text(), HasSubstr("SHA-256"));

  const std::string said = game.try_runner({"init"}).errors;
  const std::size_t script = said.find("  cd ");
  const Result converted = desk.run({"sh", "-c", said.substr(script, said.find("\nThen") - script)});
  ASSERT_TRUE(converted.ok()) << converted;
  EXPECT_EQ(game.git({"status", "--porcelain"}), "?? unsaved.txt");
  EXPECT_EQ(game.git({"log", "--format=%s"}), "an old save");
  make_project();
  const Machine machine(game);
  publish(2);
  EXPECT_TRUE(game.has("Characters/old.lod1.obj"));
}

TEST_F(NewGit, ASha256HubIsRefusedWithItsCure) {
  configure(sha256);
  desk.git({"init", "--quiet", "--bare", "hub.git"});
  desk.runner({"init", "game"});
  game.commit();
  const auto expect_refusal = [&](const Words& command) {
    EXPECT_THAT(game.try_runner(command).errors, testing::AllOf(HasSubstr("SHA-256"), HasSubstr("runner link")));
  };
  expect_refusal({"link", ".", desk / "hub.git"});
  game.git({"remote", "add", "origin", desk / "hub.git"});
  expect_refusal({"push"});

  desk.git({"clone", "--quiet", "hub.git", "other"});
  desk.folder("other").commit_and_push();
  expect_refusal({"sync"});
  expect_refusal({"start", "--once"});
  EXPECT_THAT(desk.folder("other").try_runner({"start", "--once"}).errors, HasSubstr("fast-export"));

  fs::create_directory(desk / "new.git");
  game.runner({"link", ".", desk / "new.git"});
  game.runner({"push"});
}

}  // namespace
}  // namespace test
