#include "runner/git/command.hpp"

#include <sstream>

namespace runner::git {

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

}  // namespace runner::git
