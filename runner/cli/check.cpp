#include <map>

#include <fmt/core.h>

#include "runner/cli/commands.hpp"
#include "runner/os/terminal.hpp"
#include "runner/os/text.hpp"
#include "runner/project/action_files.hpp"

namespace runner::cli {
namespace {

std::string coloured(const actions::Diagnostic& diagnostic) {
  const bool is_error = diagnostic.severity == actions::Diagnostic::Severity::error;
  const std::string_view label = is_error ? " error:" : " warning:";
  return os::replaced(describe(diagnostic), label, painted(is_error ? os::Tone::bad : os::Tone::warning, label));
}

}  // namespace

int check(const ProjectOptions& options) {
  const auto files = project::load_actions(project::Project::around(options.in));
  if (files.empty()) {
    fmt::print("There are no action files in {}/. `runner init --template roblox` adds one.\n",
               actions::kActionsFolder);
  }
  bool failed = false;
  std::map<std::string, std::string> file_by_name;
  for (const auto& [file, action, diagnostics] : files) {
    for (const auto& diagnostic : diagnostics) fmt::print("{}\n", coloured(diagnostic));
    failed = failed || !action;
    if (!action) continue;
    if (const auto [first, fresh] = file_by_name.emplace(action->name, file); !fresh) {
      fmt::print("{}/{}: warning: {} has the same name, `{}`\n  Rename one, so that `runner runs` tells them apart.\n",
                 actions::kActionsFolder, file, first->second, action->name);
    } else if (diagnostics.empty()) {
      fmt::print("{}/{}: {} ({})\n", actions::kActionsFolder, file, painted(os::Tone::good, "ok"), action->name);
    }
  }
  return failed ? 1 : 0;
}

}  // namespace runner::cli
