#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <set>
#include <string>

#include <sys/stat.h>

#include "runner/workspace/workspace.hpp"

namespace runner::workspace {

// What a workspace held before the steps ran.
struct Given {
  struct File {
    struct stat status;
    std::size_t hash;  // Need not resist forgery: a step could hide only a change of its own.
  };
  std::map<std::string, File> files;
  std::set<std::string> folders;
};

// No process may be at work in `root`: that is what makes it safe to check a path and then open it.
Survey compare(const std::filesystem::path& root, const Given& given, const actions::Action& action,
               const InProject& in_project);

}  // namespace runner::workspace
