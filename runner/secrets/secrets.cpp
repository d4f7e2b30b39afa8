#include "runner/secrets/secrets.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include <fmt/ranges.h>

#include "runner/error.hpp"
#include "runner/hub/settings.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::secrets {
namespace {

// Shorter ones turn up by chance.
constexpr std::size_t shortest_login = 6;

// The command names the branches that the grant has already, since it replaces the grant.
std::string how_to_grant(const Grant& grant, bool exists, std::string_view branch, std::string_view default_branch) {
  std::string command = fmt::format("runner secret set {} --action {}", grant.name, shell_word(grant.action_file));
  if (exists || branch != default_branch) {
    command += " --branches";
    if (exists && grant.branches.empty() && !default_branch.empty()) command += ' ' + shell_word(default_branch);
    for (const std::string& pattern : grant.branches) command += ' ' + shell_word(pattern);
    command += ' ' + shell_word(branch);
  }
  return fmt::format("the secret {}, which this machine does not have for {} on {}: grant it with `{}`", grant.name,
                     grant.action_file, branch, command);
}

std::optional<std::string> joined(const std::vector<std::string>& missing) {
  return missing.empty() ? std::nullopt : std::optional(fmt::format("{}", fmt::join(missing, "; and ")));
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const bool is_code = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(&text[at + 1], &text[at + 1] + 2, byte, 16).ptr == &text[at + 1] + 2;
    decoded += is_code ? static_cast<char>(byte) : text[at];
    if (is_code) at += 2;
  }
  return decoded;
}

// Scripts need the owner's proxy settings as they are, so a login there is kept out of logs and saves like a secret.
// It is looked for as "user:password", since the password alone may be a common word.
Supply with_proxy_logins(const actions::Action& action) {
  Supply supply;
  if (!action.has_script()) return supply;
  for (const char* name : {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"}) {
    const std::string url = os::variable(name);
    std::string login = url.substr(0, url.contains('@') ? url.rfind('@') : 0);
    if (const auto scheme = login.find("://"); scheme != std::string::npos) login.erase(0, scheme + 3);
    if (!login.contains(':') || login.size() < shortest_login) continue;
    supply.values[fmt::format("in {}", name)] = login;
    supply.values[fmt::format("in {}, decoded", name)] = percent_decoded(login);
  }
  return supply;
}

}  // namespace

Supply from_grants(const project::Project& project, const actions::Action& action, std::string_view branch,
                   std::string_view default_branch) {
  Supply supply = with_proxy_logins(action);
  if (action.secrets.empty()) return supply;
  std::vector<Grant> grants;
  try {
    grants = load_grants(project);
  } catch (const Error& problem) {
    // The machine goes on with the runs that need none.
    return {.missing = fmt::format("its secrets, but {}. {}", problem.what(), problem.cure())};
  }
  std::vector<std::string> missing;
  for (const std::string& name : action.secrets) {
    const auto grant = std::ranges::find_if(
        grants, [&](const Grant& given) { return given.name == name && given.action_file == action.file; });
    const bool exists = grant != grants.end();
    if (exists && grant->covers(branch, default_branch)) {
      supply.values[name] = grant->value;
    } else {
      missing.push_back(how_to_grant(exists ? *grant : Grant{name, action.file}, exists, branch, default_branch));
    }
  }
  supply.missing = joined(missing);
  return supply;
}

actions::Variables for_working_folder(const project::Project& project, const actions::Action& action) {
  if (action.secrets.empty()) return with_proxy_logins(action).values;
  Supply supply = from_grants(project, action, project.branch().value_or("HEAD"), hub::default_branch_of(project));
  if (supply.missing) throw Error(fmt::format("{} needs {}", action.name, *supply.missing));
  return std::move(supply.values);
}

Supply from_environment(const actions::Action& action) {
  Supply supply = with_proxy_logins(action);
  std::vector<std::string> missing;
  for (const std::string& name : action.secrets) {
    // GitHub gives a secret that is not set, or is withheld from a fork, as empty text.
    if (const char* const value = std::getenv(name.c_str()); value != nullptr && *value != '\0') {
      supply.values[name] = value;
    } else {
      missing.push_back(fmt::format("the secret {0}, which this job does not have: set the variable {0} for it", name));
    }
  }
  supply.missing = joined(missing);
  return supply;
}

}  // namespace runner::secrets
