#include "runner/git/hub_settings.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "runner/git/command.hpp"

namespace runner::git {
namespace {

namespace fs = std::filesystem;

bool is_about_transport(std::string_view key) {
  constexpr std::array kept_prefixes{"credential.",     "http.",        "url.",          "ssh.", "protocol.",
                                     "core.sshcommand", "core.askpass", "core.gitproxy", "lfs."};
  return std::ranges::any_of(kept_prefixes, [&](const char* prefix) { return key.starts_with(prefix); });
}

// The user's own settings apply to our repository too, but for those under `includeIf`. Repeating them does no harm,
// except that a header would be sent twice.
bool is_header_sent_anyway(const project::Project& project, const std::string& key, const std::string& value) {
  return key.ends_with(".extraheader") &&
         project.ask_git({"--git-dir=/dev/null", "config", "--get", "--fixed-value", "--", key, value});
}

}  // namespace

std::optional<fs::path> git_folder_at(std::string url) {
  constexpr std::string_view file_scheme = "file://";
  if (url.starts_with(file_scheme)) url.erase(0, file_scheme.size());
  if (!project::is_local_path(url)) return std::nullopt;
  // In the order in which Git tries them.
  for (const char* ending : {"/.git", "", ".git/.git", ".git"}) {
    std::error_code missing;
    fs::path folder = fs::canonical(url + ending, missing);
    if (!missing && fs::is_directory(folder / "objects", missing)) return folder;
  }
  return std::nullopt;
}

HubSettings hub_settings_of(const project::Project& project) {
  const project::Config config = project.config();
  HubSettings settings{.clone = project.root(), .remote = project.remote(config), .url = project.hub_url(config)};
  settings.folder = git_folder_at(settings.url);
  settings.config = {{fmt::format("remote.{}.url", hub_remote), settings.url}, {"core.hooksPath", "/dev/null"}};
  // Searching outputs for deltas and squeezing them hard takes Git longer than it took to make them.
  settings.config.insert(settings.config.end(), {{"pack.window", "0"}, {"pack.compression", "1"}});

  const std::string remote_prefix = fmt::format("remote.{}.", settings.remote);
  Person user;
  for (const auto& [scope, key, value] : config.entries()) {
    if (key.ends_with(".hiderefs") || key == remote_prefix + "uploadpack" ||
        (key.ends_with(".insteadof") && settings.url.starts_with(value))) {
      settings.alters_listing = true;
    }
    if (key == "user.name") user.name = value;
    if (key == "user.email") user.email = value;
    if (key == "commit.gpgsign") settings.signs = project.ask_git({"config", "--type=bool", key}) == "true";
    if (key.starts_with("gpg.") || key == "user.signingkey") settings.config.emplace_back(key, value);
    const bool is_users = scope == "system" || scope == "global";
    if (is_about_transport(key) && !(is_users && is_header_sent_anyway(project, key, value))) {
      settings.config.emplace_back(key, value);
    }
    for (const char* name :
         {"pushurl", "proxy", "proxyauthmethod", "uploadpack", "receivepack", "lfsurl", "lfspushurl"}) {
      if (key == remote_prefix + name)
        settings.config.emplace_back(fmt::format("remote.{}.{}", hub_remote, name), value);
    }
  }
  const auto is_signable = [](const std::string& text) {
    return !text.empty() && text.find_first_of("<>\n") == std::string::npos;
  };
  if (is_signable(user.name) && is_signable(user.email)) settings.user = user;
  return settings;
}

os::Command hub_command(const HubSettings& settings, const std::filesystem::path& repository,
                        std::vector<std::string> arguments) {
  os::Command command = git_command(std::move(arguments));
  command.folder = settings.clone;
  command.detached = true;
  auto& environment = command.environment;
  environment.insert(settings.environment.begin(), settings.environment.end());
  environment["GIT_DIR"] = repository;
  environment["GIT_TERMINAL_PROMPT"] = "0";
  // In the environment, because other users can read a command line and the values can hold tokens.
  environment["GIT_CONFIG_COUNT"] = std::to_string(settings.config.size());
  for (std::size_t i = 0; i < settings.config.size(); ++i) {
    environment[fmt::format("GIT_CONFIG_KEY_{}", i)] = settings.config[i].first;
    environment[fmt::format("GIT_CONFIG_VALUE_{}", i)] = settings.config[i].second;
  }
  return command;
}

}  // namespace runner::git
