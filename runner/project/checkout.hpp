#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/project/incoming.hpp"
#include "runner/project/merge_area.hpp"

namespace runner::project {

// What a sync did to the working folder.
struct SyncResult {
  std::vector<ProjectPath> added;
  std::vector<ProjectPath> changed;
  std::vector<ProjectPath> deleted;
  std::vector<ProjectPath> pointers;  // Files in Git LFS that came without their bytes.
  std::vector<Conflict> conflicts;
  std::vector<ProjectPath> gave_way;  // Levels and companions that were cut here.
  std::string backup_branch;
  // A stopped sync was given up. `changed` then names the files that may still hold some of the hub's changes.
  bool is_taken_back = false;
};

bool is_on_disk(const Project& project, const ProjectPath& path);

// Moves the current branch and the working folder to another commit. Unsaved work stays unsaved: where it is in the
// way and cannot be joined with the new file, it gets a `.mine` name. Throws Error.
SyncResult check_out(const SyncLock& lock, const MergeArea& area, Move move);

// Completes a `check_out` that was stopped after it had begun to change the working folder, if there is one.
// Takes it back where the person has gone on with plain Git, or a file still cannot be placed.
std::optional<SyncResult> finish_check_out(const SyncLock& lock);

}  // namespace runner::project
