#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <tuple>

#include <fmt/ranges.h>

#include "runner/cli/commands.hpp"
#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/text.hpp"

namespace runner::cli {
namespace {

using secrets::Grant;

constexpr std::ptrdiff_t shortest_value = 4;
constexpr std::size_t longest_value = 64 << 10;

std::string branches_of(const Grant& grant) {
  return grant.branches.empty() ? "the default branch" : fmt::format("{}", fmt::join(grant.branches, ", "));
}

std::string describe(const Grant& grant) {
  return printable(fmt::format("{} for {} on {}", grant.name, grant.action_file, branches_of(grant)));
}

void check_branches(const Grant& grant) {
  try {
    std::ignore = actions::GlobList(grant.branches);
    std::ignore = grant.covers({}, {});
  } catch (const std::invalid_argument& mistake) {
    throw UsageError(fmt::format("--branches: {}", mistake.what()));
  }
}

std::string read_value(const std::string& name) {
  std::string value(longest_value + 1, '\0');
  if (os::is_interactive(stdin)) {
    value = os::ask_unseen(fmt::format("The value of {} (not shown): ", name));
  } else {
    value.resize(std::fread(value.data(), 1, value.size(), stdin));
  }
  if (value.size() > longest_value) throw Error("a secret may have at most 64 KB");
  // What `echo` and editors add is no part of it, but some programs refuse a key file without its last line end.
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; value.starts_with(mark)) value.erase(0, mark.size());
  if (const auto end = value.find_last_not_of("\r\n") + 1; value.find('\n') >= end) value.erase(end);
  if (value.contains('\0')) {
    throw Error("a secret cannot hold a zero byte, as binary and UTF-16 files do",
                "Save it as UTF-8, or encode it with `base64` and decode it in the step.");
  }
  if (std::ranges::count_if(value, [](unsigned char byte) { return byte > ' '; }) < shortest_value) {
    throw Error(fmt::format("a secret needs at least {} characters, or it cannot be masked", shortest_value),
                "Give the value on standard input, or type it at the prompt.");
  }
  return value;
}

// An action that was deleted or is broken can still have grants.
bool is_named(const Grant& grant, std::string_view action, const std::vector<actions::ParsedAction>& parsed) {
  if (grant.action_file == action || grant.action_file.substr(0, grant.action_file.rfind('.')) == action) return true;
  return std::ranges::any_of(parsed, [&](const actions::ParsedAction& file) {
    return file.file == grant.action_file && file.action && file.action->name == action;
  });
}

}  // namespace

int secret_set(const SecretOptions& options) {
  if (options.name.contains('=') || !options.surplus.empty()) {
    throw UsageError("a secret's value does not go on the command line, which others can read",
                     "Give it on standard input, or type it at the prompt.");
  }
  const auto project = project::Project::around(options.in);
  const auto parsed = project::load_actions(project);
  const actions::Action& action = project::find_action(parsed, options.action);
  if (!action.secrets.contains(options.name)) {
    throw Error(fmt::format("{} does not name the secret {}", action.file, printable(options.name)),
                "List it in the action's `needs.secrets`, or `runner sync` if someone else has.");
  }
  Grant grant{.name = options.name, .action_file = action.file, .branches = options.branches};
  check_branches(grant);
  grant.value = read_value(grant.name);

  secrets::edit_grants(project, [&](std::vector<Grant>& grants) {
    std::erase_if(grants, [&](const Grant& old) { return old.key() == grant.key(); });
    grants.push_back(grant);
    std::ranges::sort(grants, {}, &Grant::key);
  });
  fmt::print("Granted {}. Any version of the action that this machine runs there can read it.\n", describe(grant));
  return 0;
}

int secret_list(const ProjectOptions& options) {
  const std::vector<Grant> grants = secrets::load_grants(project::Project::around(options.in));
  if (grants.empty()) fmt::print("No secrets. `runner secret set NAME --action ACTION` grants one.\n");
  for (const Grant& grant : grants) fmt::print("{}\n", describe(grant));
  return 0;
}

int secret_remove(const SecretOptions& options) {
  const auto project = project::Project::around(options.in);
  const auto parsed = project::load_actions(project);
  std::string report;
  secrets::edit_grants(project, [&](std::vector<Grant>& grants) {
    const auto goes = [&](const Grant& grant) {
      return grant.name == options.name && (options.action.empty() || is_named(grant, options.action, parsed));
    };
    for (const Grant& grant : grants) {
      if (goes(grant)) report += fmt::format("Removed {}.\n", describe(grant));
    }
    if (std::erase_if(grants, goes) == 0) throw Error("there is no such grant", "`runner secret list` lists them.");
  });
  fmt::print("{}", report);
  return 0;
}

}  // namespace runner::cli
