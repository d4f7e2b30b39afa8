#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runner/git/objects.hpp"
#include "runner/project/project.hpp"

namespace runner::git {

// The hub's name in our own repository.
inline constexpr const char* kHubRemote = "runner-hub";

// How the clone reaches its hub.
struct HubSettings {
  std::filesystem::path clone;
  std::string remote;  // The hub's name in the clone.
  std::string url;
  std::optional<std::filesystem::path> folder;  // Its Git folder, when that is on this disk.
  std::vector<std::pair<std::string, std::string>> config;
  std::optional<Person> user;
};

HubSettings hub_settings_of(const project::Project& project);

}  // namespace runner::git
