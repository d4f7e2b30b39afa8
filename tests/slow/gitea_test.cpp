#include "tests/support/gitea.hpp"

#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OnGitea : public Studio {
 protected:
  void SetUp() override {
    if (!Gitea::is_installed()) GTEST_SKIP() << Gitea::kMissing;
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

}  // namespace
}  // namespace test
