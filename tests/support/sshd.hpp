#pragma once

#include <optional>
#include <string>

#include "tests/support/scratch.hpp"
#include "tests/support/server.hpp"
#include "tests/support/world.hpp"

namespace test {

// A real OpenSSH server on loopback, whose one account sees this machine's files.
class Sshd {
 public:
  static constexpr const char* missing = "OpenSSH's server is missing: `scripts/setup --all` installs it";
  static bool is_installed();

  Sshd();

  // An outage, and its end.
  void stop() { server_.reset(); }
  void start();

  // Makes ~/.ssh/{config,key,known_hosts}, by which the host `studio` is this server. Returns an `ssh` command that
  // reads them, since `ssh` takes no notice of HOME.
  std::string admit(const Folder& user, const std::string& passphrase = {}) const;

 private:
  Scratch scratch_;
  Folder home_{scratch_.path(), scratch_.path()};
  int port_ = free_port();
  std::optional<Server> server_;
};

}  // namespace test
