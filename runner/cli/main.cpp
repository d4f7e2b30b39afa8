// `runner-project`, and the commands that only hand on: to the manual, and to the page.
#include <fmt/core.h>

#include "runner/cli/commands.hpp"
#include "runner/error.hpp"
#include "runner/manual/manual.hpp"
#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/project/project.hpp"

namespace runner::cli {

int help(const HelpOptions& options) {
  fmt::print("{}", help_page(program_usage().below(options.topic)));
  return 0;
}

int print_manual(const ManualOptions& options) {
  const manual::Usage program = program_usage();
  fmt::print("{}", options.format == "man"        ? man_page(program, RUNNER_VERSION)
                   : options.format == "markdown" ? markdown_page(program)
                                                  : project::schema_text());
  return 0;
}

int completion(const CompletionOptions& options) {
  const auto script = options.shell == "bash"  ? manual::bash_completion
                      : options.shell == "zsh" ? manual::zsh_completion
                                               : manual::fish_completion;
  fmt::print("{}", script(program_usage()));
  return 0;
}

int ui(const UiOptions& options) {
  const std::filesystem::path program = os::private_folder() / "runner-ui";
  os::become(program, {program, project::Project::around(options.in).root(), std::to_string(options.port)});
}

}  // namespace runner::cli

int main(int argc, char** argv) {
  try {
    return runner::cli::dispatch(argc, argv);
  } catch (const std::exception& failure) {
    return runner::os::report(failure);
  }
}
