#include "runner/git/command.hpp"

#include <algorithm>
#include <initializer_list>
#include <regex>
#include <sstream>

#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::git {
namespace {

using Kind = Failure::Kind;

bool has_any(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text.contains(phrase); });
}

bool has_http_status(std::string_view text, std::initializer_list<std::string_view> beginnings) {
  return std::ranges::any_of(beginnings, [&](std::string_view status) {
    return has_any(text, {fmt::format("returned error: {}", status), fmt::format("RPC failed; HTTP {}", status)});
  });
}

// The lines of `git push --porcelain` for refs that the hub itself turned down.
std::string rejections_in(const std::string& report) {
  std::string words;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    const auto verdict = line.find("\t[remote rejected] ");
    if (!line.starts_with("!\t") || verdict == std::string::npos) continue;
    const auto name = line.find(':') + 1;
    words += fmt::format("{} {}\n", line.substr(name, verdict - name), line.substr(line.find('(', verdict)));
  }
  return words;
}

// Git pads the hub's lines with spaces, and ends with one of its own that adds nothing.
std::string reasons_in(const os::Finished& finished) {
  std::string reasons;
  std::istringstream lines(words_of(finished));
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(" \r") + 1);
    if (line == "remote:" || line.starts_with("error: failed to push some refs")) continue;
    reasons += (line.starts_with("remote: ") ? line.substr(line.find(' ') + 1) : line) + '\n';
  }
  return reasons;
}

bool wants_password(std::string_view errors) {
  return has_any(errors, {"terminal prompts disabled", "Authentication failed"}) || has_http_status(errors, {"401"});
}

// The hub's own lines begin with "remote:".
bool tells_of_damage(const std::string& errors) {
  static const std::regex mirrors_folder("/hub-[0-9a-f]{16}\\.git");
  std::istringstream lines(errors);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("remote:")) continue;
    if ((std::regex_search(line, mirrors_folder) ||
         has_any(line, {"not a git repository:", "bad object", "bad tree object", "is corrupt", "unable to read ",
                        "Could not read ", "missing blob object", "did not send all necessary objects",
                        "inflate:", "unresolved delta", "unable to update local ref", "nonexistent object"})) &&
        !has_any(line, {"://", "from remote repository", "askpass"})) {
      return true;
    }
  }
  return false;
}

Kind kind_of(const os::Finished& finished, const std::string& rejections) {
  const std::string& errors = finished.errors;
  // Git's own line, whole: the hub's lines begin with "remote:".
  if (("\n" + errors).contains("\nfatal: the receiving end does not support --atomic push\n"))
    return Kind::lacks_atomic;
  if (has_http_status(errors, {"429"}) || has_any(errors, {"rate limit", "Rate limit"})) return Kind::rate_limit;
  if (finished.output.contains("\t[rejected] (stale info)")) return Kind::stale;
  if (errors.contains("exceeds maximum allowed size")) return Kind::refusal;
  if (os::tells_of_full_disk(errors)) return Kind::full_disk;
  if (tells_of_damage(errors)) return Kind::damage;
  if (has_any(errors, {"cannot lock ref", "couldn't write", "unable to create temporary", "Internal Server Error"}) ||
      has_any(rejections, {"(failed to update ref", "(failed to lock", "(atomic transaction failed", "(unpacker error",
                           "(unable to migrate objects"})) {
    return Kind::passing;
  }
  const bool is_denied = wants_password(errors) || has_http_status(errors, {"400", "403", "413", "422"});
  return !rejections.empty() || is_denied ? Kind::refusal : Kind::passing;
}

std::string cure_for(std::string_view errors) {
  if (os::tells_of_full_disk(errors)) return "Make room on that disk.";
  if (errors.contains("Host key verification failed")) {
    return "Run `git fetch` in the clone, and accept the host's key once you have checked it.";
  }
  if (errors.contains("Permission denied (")) {
    return "A machine cannot ask for a passphrase or password: give the hub your SSH key, and `ssh-add` that key.";
  }
  if (wants_password(errors)) {
    return "A machine cannot ask for a password: set Git's `credential.helper`, and sign in once with `git push`.";
  }
  if (has_any(errors, {"certificate verification failed", "SSL certificate problem"})) {
    return "If the hub has a certificate authority of its own, name that in Git's `http.sslCAInfo`.";
  }
  return {};
}

}  // namespace

os::Command git_command(std::vector<std::string> arguments) {
  os::Command command{.arguments = std::move(arguments)};
  command.arguments.insert(command.arguments.begin(), {"git", "--literal-pathspecs"});
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
        "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
        "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}) {
    command.environment[name] = std::nullopt;
  }
  command.environment["LC_ALL"] = "C";
  return command;
}

std::string words_of(const os::Finished& finished) {
  std::istringstream lines(finished.errors.empty() ? finished.output : finished.errors);
  std::string words;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with("hint:")) continue;
    words += words.empty() ? line : "\n" + line;
  }
  return words;
}

bool is_local_path(std::string_view url) {
  return url.find(':') >= url.find('/');
}

std::optional<std::filesystem::path> git_folder_at(std::string url) {
  constexpr std::string_view file_scheme = "file://";
  if (url.starts_with(file_scheme)) url.erase(0, file_scheme.size());
  if (!is_local_path(url)) return std::nullopt;
  // In the order in which Git tries them.
  for (const char* ending : {"/.git", "", ".git/.git", ".git"}) {
    std::error_code missing;
    std::filesystem::path folder = std::filesystem::canonical(url + ending, missing);
    if (!missing && std::filesystem::is_directory(folder / "objects", missing)) return folder;
  }
  return std::nullopt;
}

Failure failure_of(const os::Finished& finished) {
  if (finished.timed_out) return {.words = "it did not answer in time"};
  const std::string rejections = rejections_in(finished.output);
  std::string words = masked(rejections + reasons_in(finished));
  if (words.ends_with('\n')) words.pop_back();
  const Kind kind = kind_of(finished, rejections);
  if (kind == Kind::stale) words = "it shows pushes other refs than it shows fetches";
  return {kind, std::move(words), cure_for(finished.errors)};
}

}  // namespace runner::git
