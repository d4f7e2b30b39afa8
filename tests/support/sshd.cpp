#include "tests/support/sshd.hpp"

#include <fmt/core.h>

namespace test {
namespace {

constexpr const char* server_config = R"(ListenAddress 127.0.0.1:{1}
HostKey {0}/host_key
AuthorizedKeysFile {0}/authorized_keys
PidFile none
StrictModes no
PerSourcePenalties no
)";

constexpr const char* client_config = R"(Host studio
HostName 127.0.0.1
Port {1}
User git
IdentityFile {0}/key
IdentityAgent none
UserKnownHostsFile {0}/known_hosts
)";

}  // namespace

bool Sshd::is_installed() {
  return std::filesystem::exists(installed_program("openssh", "sshd"));
}

Sshd::Sshd() {
  home_.write("config", fmt::format(server_config, scratch_.path().string(), port_));
  home_.write("passwd", fmt::format("git:x:1000:1000::{}:/bin/sh\n", scratch_.path().string()));
  home_.write("authorized_keys", "");
  home_.run({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "host_key"});
  start();
}

void Sshd::start() {
  // In a user namespace it needs neither root nor an account on this machine.
  server_.emplace(home_.command({"bwrap", "--dev-bind", "/", "/", "--unshare-user", "--uid", "1000", "--gid", "1000",
                                 "--ro-bind", scratch_ / "passwd", "/etc/passwd", installed_program("openssh", "sshd"),
                                 "-D", "-e", "-f", scratch_ / "config"}),
                  port_);
}

std::string Sshd::admit(const Folder& user, const std::string& passphrase) const {
  const Folder ssh(user.home() / ".ssh", user.home());
  ssh.write("config", fmt::format(client_config, ssh.path().string(), port_));
  ssh.write("known_hosts", fmt::format("[127.0.0.1]:{} {}", port_, home_.read("host_key.pub")));
  ssh.run({"ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", "key"});
  home_.write("authorized_keys", home_.read("authorized_keys") + ssh.read("key.pub"));
  return "ssh -F " + (ssh / "config").string();
}

}  // namespace test
