#pragma once

#include <vector>

#include "runner/os/error.hpp"
#include "runner/project/project.hpp"

// What a save would silently leave out, or could never push. Each finding names the file and the cure.
namespace runner::project {

// Meshes hidden by a rule meant for a compiler's `*.obj`, and action files hidden by any rule.
std::vector<Error> find_ignored_work(const Project& project);

// Folders that are repositories of their own, whose files Git would skip.
std::vector<Error> find_inner_repositories(const Project& project);

// New or edited files that Git hosts refuse for their size.
std::vector<Error> find_oversized_files(const Project& project);

// Files that `.gitattributes` assigns to Git LFS, in a clone that would save them whole.
std::vector<Error> find_files_that_would_miss_lfs(const Project& project);

}  // namespace runner::project
