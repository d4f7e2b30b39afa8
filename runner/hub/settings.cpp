#include "runner/hub/settings.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>
#include <regex>
#include <sstream>
#include <vector>

#include <fmt/core.h>

#include "runner/git/command.hpp"
#include "runner/os/os.hpp"
#include "runner/project/project.hpp"
#include "runner/text.hpp"

namespace runner::hub {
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

// The same for all the ways to reach one repository: by SSH or HTTP, as any user, with or without ".git".
std::string place_of(const fs::path& clone, const std::string& url) {
  if (const auto folder = git::git_folder_at(git::is_local_path(url) ? (clone / url).string() : url)) return *folder;
  static const std::regex parts(R"(^(?:\w+://)?(?:[^/]*@)?([^:/]*)(?::\d+/|:|/)/*(.*?)(?:\.git)?/*$)");
  return lower_case(std::regex_replace(url, parts, "$1/$2"));
}

// A lease holds on one repository only, so a machine pushes to one URL where `git push` would go to each.
void add_urls(HubSettings& settings, const project::Config& config) {
  // Git applies its rules itself, and must not meet a URL to which they were applied before.
  const auto for_git = [&](const std::string& url) -> std::string {
    const bool is_rewritten = rewritten(config, url, "insteadof") || rewritten(config, url, "pushinsteadof");
    if (is_rewritten || !git::is_local_path(url) || url.starts_with('~')) return url;
    return (settings.clone / url).lexically_normal();
  };
  const auto leads_to_hub = [&](const std::string& url) {
    return place_of(settings.clone, rewritten(config, url, "insteadof").value_or(url)) ==
           place_of(settings.clone, settings.url);
  };
  for (const std::string_view name : {"url", "pushurl"}) {
    const std::vector<std::string> urls = urls_of(config, settings.remote, name);
    if (urls.empty()) continue;
    const auto found = urls.size() > 1 ? std::ranges::find_if(urls, leads_to_hub) : urls.end();
    const std::string& url = found != urls.end() ? *found : urls.front();
    settings.config.emplace_back(fmt::format("remote.{}.{}", hub_remote, name), for_git(url));
    if (url == urls.back()) continue;
    settings.last_urls.emplace_back(fmt::format("remote.{}.{}", settings.remote, name), for_git(urls.back()));
  }
}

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

struct Choice {
  std::string branch;
  std::string unborn;  // What HEAD named when `branch` had to be chosen. Whoever pushes that later gains nothing by it.

  bool operator==(const Choice&) const = default;
};

fs::path note_of(const fs::path& clone, const std::string& url) {
  return os::state_folder() / "default-branches" / fmt::format("{:016x}", stable_hash(clone.string() + '\n' + url));
}

Choice read_note(const fs::path& note) {
  Choice choice;
  std::istringstream lines(os::try_read_file(note).value_or(""));
  std::getline(lines, choice.branch);
  std::getline(lines, choice.unborn);
  return choice;
}

// Empty unless just one branch fits. Among several, a name is not enough, since anyone can push a branch of that name.
std::string first_choice(const fs::path& clone, const git::Tips& listed) {
  if (listed.branches.empty()) return {};
  const std::string followed = project::Project::around(clone).git(
      {"for-each-ref", "--format=%(if)%(upstream)%(then) %(upstream:remoteref) %(else) %(refname) %(end)",
       git::branch_ref("")});
  std::vector<std::string> fitting;
  for (const auto& [name, tip] : listed.branches) {
    const bool is_usual = name == "main" || name == "master" || name == "trunk";
    const bool is_followed = followed.contains(fmt::format(" {} ", git::branch_ref(name)));
    if (listed.branches.size() == 1 ? is_usual || is_followed : is_usual && is_followed) fitting.push_back(name);
  }
  return fitting.size() == 1 ? fitting[0] : "";
}

Choice choose(const fs::path& clone, const git::Tips& listed, const Choice& noted) {
  const std::string& head = listed.default_branch;
  if (listed.branches.contains(head)) {
    return head == noted.unborn && listed.branches.contains(noted.branch) ? noted : Choice{head};
  }
  if (!noted.branch.empty()) return noted;
  const std::string branch = first_choice(clone, listed);
  // Over a network, Git does not say which missing branch HEAD names.
  return branch.empty() ? noted : Choice{branch, head.empty() ? "master" : head};
}

// The hub as the clone last saw it, with the branches that it has yet to push.
git::Tips tips_known_to(const project::Project& project) {
  const std::string tracking = fmt::format("refs/remotes/{}/", project.remote());
  git::Tips tips;
  std::istringstream lines(
      project.git({"for-each-ref", "--format=%(refname) %(symref)", tracking, git::branch_ref("")}));
  for (std::string line; std::getline(lines, line);) {
    std::string ref, target;
    std::istringstream(line) >> ref >> target;
    if (ref == tracking + "HEAD" && target.starts_with(tracking)) {
      tips.default_branch = target.substr(tracking.size());
    } else {
      tips.set(ref.starts_with(tracking) ? git::branch_ref(ref.substr(tracking.size())) : ref, {});
    }
  }
  return tips;
}

}  // namespace

HubSettings hub_settings_of(const project::Project& project, const project::Config& config) {
  require_sha1(project, config);
  HubSettings settings{.clone = project.root(), .remote = project.remote(config), .url = project.hub_url(config)};
  settings.folder = git::git_folder_at(settings.url);
  settings.pre_push_hook = config.get("core.hookspath")
                               ? project.root() / project.git({"config", "--type=path", "core.hooksPath"}) / "pre-push"
                               : project.common_git_folder() / "hooks/pre-push";
  add_urls(settings, config);
  settings.config.insert(settings.config.end(), {{"core.hooksPath", "/dev/null"}, {"gc.cruftPacks", "true"}});
  // Searching outputs for deltas and squeezing them hard takes Git longer than it took to make them.
  settings.config.insert(settings.config.end(), {{"pack.window", "0"}, {"pack.compression", "1"}});

  const std::string remote_prefix = fmt::format("remote.{}.", settings.remote);
  git::Person user;
  for (const auto& [scope, key, value] : config.entries()) {
    if (key.ends_with(".hiderefs") || key == remote_prefix + "uploadpack") settings.alters_listing = true;
    if (key == "user.name") user.name = value;
    if (key == "user.email") user.email = value;
    if (key == "commit.gpgsign") settings.signs = project.ask_git({"config", "--type=bool", key}) == "true";
    if (key.starts_with("gpg.") || key == "user.signingkey") settings.config.emplace_back(key, value);
    const bool is_users = scope == "system" || scope == "global";
    if (is_about_transport(key) && !(is_users && is_header_sent_anyway(project, key, value))) {
      settings.config.emplace_back(key, value);
    }
    for (const char* name : {"proxy", "proxyauthmethod", "uploadpack", "receivepack", "lfsurl", "lfspushurl"}) {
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
  os::Command command = git::git_command(std::move(arguments));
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

void forbid_waiting(HubSettings& settings, const fs::path& folder) {
  settings.environment["GCM_INTERACTIVE"] = "never";
  limit_ssh(settings);
  limit_askpass(settings, folder / "askpass");
  // First, so that the user's own limits win.
  settings.config.insert(settings.config.begin(), {{"http.lowspeedlimit", "1"}, {"http.lowspeedtime", "60"}});
}

std::string default_branch_of(const HubSettings& hub, const git::Tips& listed) {
  const fs::path note = note_of(hub.clone, hub.url);
  const Choice noted = read_note(note);
  const Choice choice = choose(hub.clone, listed, noted);
  try {
    if (choice != noted) os::write_file(note, fmt::format("{}\n{}\n", choice.branch, choice.unborn));
  } catch (const std::exception&) {
    // The hub's own word holds without a note.
    if (choice.branch != listed.default_branch) throw;
  }
  return choice.branch;
}

std::string default_branch_of(const project::Project& project) {
  const project::Config config = project.config();
  if (config.get(fmt::format("remote.{}.url", project.remote(config)))) {
    const Choice noted = read_note(note_of(project.root(), project.hub_url(config)));
    if (!noted.branch.empty()) return noted.branch;
  }
  const git::Tips known = tips_known_to(project);
  return known.branches.empty() ? project.branch().value_or("") : choose(project.root(), known, {}).branch;
}

}  // namespace runner::hub
