// How a clone reaches its hub.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runner/git/repository.hpp"
#include "runner/os/os.hpp"
#include "runner/project/project.hpp"

// Which branch is the default one. Its scripts are trusted and it gets the secrets, so no push may change the answer.
// `git init --bare` often leaves HEAD naming a branch that nobody pushes. One is then chosen once, and noted.

namespace runner::hub {

// The hub's name in our own repository.
inline constexpr const char* hub_remote = "runner-hub";

struct HubSettings {
  using Config = std::vector<std::pair<std::string, std::string>>;

  std::filesystem::path clone;
  std::string remote;  // The hub's name in the clone.
  std::string url;
  std::optional<std::filesystem::path> folder;  // Its Git folder, when that is on this disk.
  Config config;
  // Of a remote's several URLs, git-lfs uses the last. Added to `config`, this leads it there as in the clone.
  Config last_urls;
  std::filesystem::path pre_push_hook;  // The clone's, which need not exist.
  std::map<std::string, std::optional<std::string>> environment;
  std::optional<git::Person> user;
  bool signs = false;
  bool alters_listing = false;  // Git would list other refs than those in `folder`.
};

HubSettings hub_settings_of(const project::Project& project, const project::Config& config);

// `git ARGUMENTS` in a bare repository of ours, able to reach the hub and unable to prompt.
os::Command hub_command(const HubSettings& settings, const std::filesystem::path& repository,
                        std::vector<std::string> arguments);

// Adds what keeps Git, SSH and their helpers from waiting for a person or on a dead connection.
// May write a script into `folder`.
void forbid_waiting(HubSettings& settings, const std::filesystem::path& folder);

// The default branch's scripts are trusted and it gets the secrets, so no push may change which it is. `git init
// --bare` often leaves HEAD naming a branch that nobody pushes. One is then chosen once, and noted. `listed` has the
// name that the hub's HEAD gives, if any. Empty where there is no telling.
std::string default_branch_of(const HubSettings& hub, const git::Tips& listed);

// The same without asking the hub: as last noted, or else by the clone's refs.
std::string default_branch_of(const project::Project& project);

}  // namespace runner::hub
