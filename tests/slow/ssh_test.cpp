#include "tests/support/sshd.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OverSsh : public Studio {
 protected:
  void SetUp() override {
    if (!Sshd::is_installed()) GTEST_SKIP() << Sshd::missing;
    sshd.emplace();
    maker.git({"remote", "set-url", "origin", "studio:" + hub.path().string()});
  }

  // As on a desktop, where SSH would open a window and wait.
  Result work_with_askpass() const {
    home.write("askpass", "#!/bin/sh\nexec sleep 600\n");
    std::filesystem::permissions(home / "askpass", std::filesystem::perms::owner_all);
    return maker.run({"env", "SSH_ASKPASS=" + (home / "askpass").string(), "SSH_ASKPASS_REQUIRE=force", RUNNER_PROGRAM,
                      "start", "--once"});
  }

  std::optional<Sshd> sshd;
  Folder home{maker.home(), maker.home()};
};

TEST_F(OverSsh, UsesSettingsUnderIncludeIfAndOutlastsAnOutage) {
  home.git({"config", "--file", "work", "core.sshCommand", sshd->admit(maker)});
  home.git({"config", "--global", "includeIf.gitdir:" + maker.path().string() + "/.path", "work"});
  push("in/a", "slow");
  const Machine machine(maker);
  machine.wait_until_held();
  sshd->stop();
  machine.release();
  EXPECT_THAT(maker.try_runner({"runs"}).errors, HasSubstr("cannot reach the hub"));
  sshd->start();
  wait_until([&] { return source_of("a") == "slow"; });
  EXPECT_THAT(statuses_of(maker), ElementsAre("succeeded"));
}

TEST_F(OverSsh, LockedKeyIsAnErrorWithItsCure) {
  maker.git({"config", "core.sshCommand", sshd->admit(maker, "a passphrase")});
  const Result result = work_with_askpass();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, HasSubstr("ssh-add"));
}

TEST_F(OverSsh, UnknownHostIsAnErrorWithItsCure) {
  maker.git({"config", "core.sshCommand", sshd->admit(maker)});
  home.remove(".ssh/known_hosts");
  const Result result = work_with_askpass();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, HasSubstr("accept the host's key"));
  EXPECT_FALSE(home.has(".ssh/known_hosts"));
}

TEST_F(OverSsh, HostThatNeverGreetsIsGivenUp) {
  const int port = free_port();
  const std::string address = "127.0.0.1:" + std::to_string(port);
  const Server silent(home.command({"/usr/bin/python3", "-c",
                                    "import signal, socket, sys\n"
                                    "server = socket.create_server(('127.0.0.1', int(sys.argv[1])))\n"
                                    "signal.pause()",
                                    std::to_string(port)}),
                      port);
  maker.git({"config", "core.sshCommand", sshd->admit(maker)});
  maker.git({"remote", "set-url", "origin", "ssh://" + address + "/hub.git"});
  EXPECT_THAT(maker.try_runner({"runs"}).errors, HasSubstr("timed out"));
}

}  // namespace
}  // namespace test
