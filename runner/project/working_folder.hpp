// What is in a working folder: on disk, by Git's index, and by its ignore rules.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "runner/project/project.hpp"
#include "runner/project/sync_lock.hpp"
#include "runner/project/tree_merge.hpp"

// What is in a working folder, on disk and by Git's index.
// An ignored file may hold a secret, so a sync must not bring it into the next save.

namespace runner::project {

// "a" and "a/b" for "a/b/c".
std::vector<ProjectPath> folders_above(const ProjectPath& path);

// What lies behind a link is not the project's, and counts as not found.
std::filesystem::file_type type_in(const Project& project, const ProjectPath& path);
// Whether a file or a link has the name of one of the path's folders.
bool is_cut_off(const Project& project, const ProjectPath& path);

struct Indexed {
  Version version;
  bool is_edited = false;
  bool is_assumed = false;  // --assume-unchanged
  bool is_skipped = false;  // --skip-worktree, which a sparse checkout sets too

  bool is_watched() const { return !is_assumed && !is_skipped; }
};
using Index = std::map<ProjectPath, Indexed>;

// The clone's own index, or the one in `file`. Only `with_edits` is the working folder compared with it.
Index read_index(const SyncLock& lock, bool with_edits, const std::filesystem::path& file = {});
// Whether Git has found the working file to be the index's.
bool is_unedited(const Index& index, const ProjectPath& path);

// An ignored file may hold a secret, so a sync must not bring it into the next save.
// Files and folders, without what an ignored folder holds.
std::set<ProjectPath> list_ignored(const Project& project);

// Names the paths in `.git/info/exclude`. Returns whether all are ignored now: a `!` rule
// in a .gitignore outranks that file.
bool ignore(const Project& project, const std::set<ProjectPath>& paths);

}  // namespace runner::project
