#include "tests/support/gitea.hpp"

#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OnGitea : public Studio {
 protected:
  void SetUp() override {
    if (!Gitea::is_installed()) GTEST_SKIP() << Gitea::missing;
    gitea.emplace(Gitea::Scheme::https);
    gitea->sign_in(maker);
    maker.git({"remote", "set-url", "origin", gitea->create("game")});
  }

  std::optional<Gitea> gitea;
};

TEST_F(OnGitea, SavesUntilTheBranchIsProtected) {
  settle("in/a", "one");
  EXPECT_THAT(maker.read("out/a"), testing::StartsWith("one"));

  push("in/a", "two");
  gitea->protect("game", "main");
  work(maker, 1);
  EXPECT_THAT(statuses_of(maker), ElementsAre("succeeded", "failed"));
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("Not allowed to push to protected branch main"));
}

TEST_F(OnGitea, AsksNobodyForAPasswordAndShowsNoToken) {
  push("in/a", "one");
  const Folder home(maker.home(), maker.home());
  home.remove(".git-credentials");
  const auto work_with_askpass = [&](const std::string& script, const std::string& user) {
    home.write("askpass", "#!/bin/sh\n" + script);
    std::filesystem::permissions(home / "askpass", std::filesystem::perms::owner_all);
    maker.git({"config", "core.askPass", home / "askpass"});
    maker.git({"remote", "set-url", "origin", gitea->url("game").insert(std::size("https:/"), user + "@")});
    return maker.try_runner({"start", "--once"});
  };

  const Result unanswered = work_with_askpass("exec sleep 600", "token-4711");
  EXPECT_EQ(unanswered.status, 1);
  EXPECT_THAT(unanswered.errors, HasSubstr("credential.helper"));
  EXPECT_THAT(unanswered.text(), testing::Not(HasSubstr("token-4711")));

  const Result answered = work_with_askpass(std::string("echo ") + Gitea::password, Gitea::user_name);
  EXPECT_EQ(answered.status, 0) << answered;
  EXPECT_THAT(statuses_of(maker), ElementsAre("succeeded"));
}

}  // namespace
}  // namespace test
