#pragma once

#include <string>
#include <vector>

#include "runner/project/workbench.hpp"

namespace runner::project {

struct Move {
  std::string branch;
  std::string commit;
  // The files that differ, as the branch has them now and as `commit` does.
  Tree from;
  Tree to;
};

bool is_on_disk(const Project& project, const std::string& path);

// Moves the current branch and the working folder to another commit. Unsaved work stays unsaved: where it is in the
// way and cannot be joined with the new file, it gets a `.mine` name. Throws Error, with the work back in its place.
std::vector<Conflict> check_out(const Project& project, const Workbench& workbench, const Move& move);

}  // namespace runner::project
