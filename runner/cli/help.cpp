#include <fmt/core.h>

#include "runner/cli/commands.hpp"
#include "runner/cli/grammar.hpp"
#include "runner/manual/completion.hpp"
#include "runner/manual/pages.hpp"

namespace runner::cli {

int help(const HelpOptions& options) {
  fmt::print("{}", help_page(program_usage().below(options.topic)));
  return 0;
}

int print_manual(const ManualOptions& options) {
  const manual::Usage program = program_usage();
  fmt::print("{}", options.format == "man" ? man_page(program, RUNNER_VERSION) : markdown_page(program));
  return 0;
}

int completion(const CompletionOptions& options) {
  const auto script = options.shell == "bash"  ? manual::bash_completion
                      : options.shell == "zsh" ? manual::zsh_completion
                                               : manual::fish_completion;
  fmt::print("{}", script(program_usage()));
  return 0;
}

}  // namespace runner::cli
