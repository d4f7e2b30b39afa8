#include <fmt/core.h>

#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/project/checks.hpp"
#include "runner/text.hpp"

namespace runner::cli {
namespace {

std::string coloured(const actions::Diagnostic& diagnostic) {
  const bool is_error = diagnostic.severity == actions::Diagnostic::Severity::error;
  const std::string_view label = is_error ? " error:" : " warning:";
  return replaced(describe(diagnostic), label, painted(is_error ? os::Tone::bad : os::Tone::warning, label));
}

}  // namespace

int check(const ProjectOptions& options) {
  const auto project = project::Project::around(options.in);
  const auto files = project::load_actions(project, true);
  if (files.empty()) {
    fmt::print("There are no action files in {}/. `runner init --template roblox` adds one.\n",
               actions::actions_folder);
  }
  bool failed = false;
  for (const actions::ParsedAction& parsed : files) {
    for (const auto& diagnostic : parsed.diagnostics) fmt::print("{}\n", coloured(diagnostic));
    failed = failed || !parsed.action;
    if (parsed.action && parsed.diagnostics.empty()) {
      fmt::print("{}/{}: {} ({})\n", actions::actions_folder, parsed.file, painted(os::Tone::good, "ok"),
                 parsed.action->name);
    }
  }
  for (const Error& link : find_links_in_reach(project, files)) fmt::print("{}\n", warning_of(link));
  return failed ? 1 : 0;
}

}  // namespace runner::cli
