#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/project/project.hpp"
#include "runner/project/tree_merge.hpp"

// Git LFS in a person's clone, where Git's filter does most of the work.
namespace runner::project {

// Those of the paths that `.gitattributes` assigns to LFS.
std::vector<ProjectPath> assigned_to_lfs(const Project& project, const std::vector<ProjectPath>& paths);
// Whether `git lfs install` was run.
bool has_lfs_filter(const Config& config);
// Those of the paths that are assigned to LFS, and hold a pointer in place of their bytes.
std::vector<ProjectPath> left_as_pointers(const Project& project, const std::vector<ProjectPath>& paths);

// Gives a `.mine` file below `root` its bytes, where the rule that put the file in LFS does not match its new name.
void fill_mine(const Project& project, const std::filesystem::path& root, const Conflict& conflict);

// Under `safe.bareRepository=explicit`, git-lfs cannot use a hub on this disk: it runs Git inside, without the
// variables that would name it. There this gives the hub a `.git` file, which names it for plain Git and the machine as
// well.
void open_hub_to_lfs(const Project& project, const std::filesystem::path& hub);

// Uploads the objects of a branch's saves, and returns the cause if that fails. git-lfs's own hook would, but is
// absent where a clone has another, and hosts take a push without its objects.
std::optional<std::string> upload_lfs_objects(const Project& project, const std::string& remote,
                                              const std::string& ref);

}  // namespace runner::project
