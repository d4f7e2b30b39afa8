#include "runner/git/prompts.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "runner/os/files.hpp"

namespace runner::git {
namespace {

namespace fs = std::filesystem;

constexpr const char* ssh_options = " -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=20";
// Editors and CI systems answer through an askpass program at once; one that takes longer is asking a person.
constexpr const char* brief_askpass = "#!/bin/sh\nexec timeout --signal=KILL 3 \"$RUNNER_ASKPASS\" \"$@\"\n";

// As in Git, the variable goes before the setting.
std::string chosen(const HubSettings& settings, const char* variable, std::string_view key) {
  if (const char* value = std::getenv(variable)) return value;
  for (const auto& [name, value] : settings.config | std::views::reverse) {
    if (name == key) return value;
  }
  return {};
}

void limit_ssh(HubSettings& settings) {
  settings.environment["SSH_ASKPASS"] = std::nullopt;
  settings.environment["SSH_ASKPASS_REQUIRE"] = "never";
  std::string command = chosen(settings, "GIT_SSH_COMMAND", "core.sshcommand");
  if (command.empty() && std::getenv("GIT_SSH") == nullptr) command = "ssh";
  // Any other program may not know OpenSSH's options.
  if (fs::path(command.substr(0, command.find(' '))).filename() == "ssh") {
    settings.environment["GIT_SSH_COMMAND"] = command + ssh_options;
  }
}

void limit_askpass(HubSettings& settings, const fs::path& script) {
  const std::string program = chosen(settings, "GIT_ASKPASS", "core.askpass");
  if (program.empty()) return;
  os::write_file(script, brief_askpass);
  fs::permissions(script, fs::perms::owner_all);
  settings.environment["RUNNER_ASKPASS"] = program;
  settings.environment["GIT_ASKPASS"] = script.string();
}

}  // namespace

void forbid_waiting(HubSettings& settings, const fs::path& folder) {
  settings.environment["GCM_INTERACTIVE"] = "never";
  limit_ssh(settings);
  limit_askpass(settings, folder / "askpass");
  // First, so that the user's own limits win.
  settings.config.insert(settings.config.begin(), {{"http.lowspeedlimit", "1"}, {"http.lowspeedtime", "60"}});
}

}  // namespace runner::git
