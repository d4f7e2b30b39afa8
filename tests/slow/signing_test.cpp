#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::HasSubstr;

class Signing : public Studio {
 protected:
  Signing() {
    push("in/a", "one");
    maker.git({"config", "commit.gpgSign", "yes"});
  }

  void use_ssh_key(const std::string& passphrase) const {
    home.run({"ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", "key"});
    home.write("signers", "maker@example.com " + home.read("key.pub"));
    maker.git({"config", "gpg.format", "ssh"});
    maker.git({"config", "user.signingKey", "~/key"});
    maker.git({"config", "gpg.ssh.allowedSignersFile", "~/signers"});
  }

  void use_gpg_key(const std::string& passphrase) {
    home.run(
        {"gpg", "--batch", "--passphrase", passphrase, "--quick-generate-key", "maker <maker@example.com>", "ed25519"});
    has_agent_ = true;
  }

  void TearDown() override {
    if (has_agent_) home.run({"gpgconf", "--kill", "gpg-agent"});
  }

  void expect_signed_save() const {
    work();
    maker.pull();
    EXPECT_EQ(maker.git({"log", "-1", "--format=%G? %cn: %s"}), "G maker: Copied 1");
    EXPECT_EQ(runs_of(maker).back().save, hub.tip());
  }

  void expect_no_save() const {
    work(maker, 1);
    EXPECT_EQ(source_of("a"), "none");
    EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("cannot sign the save"));
  }

  Folder home{maker.home(), maker.home()};

 private:
  bool has_agent_ = false;
};

TEST_F(Signing, WithAnSshKey) {
  use_ssh_key("");
  expect_signed_save();
}

TEST_F(Signing, WithAGpgKey) {
  use_gpg_key("");
  expect_signed_save();
}

TEST_F(Signing, LockedSshKeyFailsTheRun) {
  use_ssh_key("a passphrase");
  expect_no_save();
}

TEST_F(Signing, LockedGpgKeyFailsTheRun) {
  use_gpg_key("a passphrase");
  expect_no_save();
}

}  // namespace
}  // namespace test
