// What a sync keeps in the Git folder while it is under way, so that it can be finished after a stop.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runner/project/sync_lock.hpp"
#include "runner/project/tree_merge.hpp"
#include "runner/project/working_folder.hpp"

namespace runner::project {

// Where a sync takes the current branch.
struct Move {
  std::string branch;
  std::optional<std::string> from;  // Absent before the first save.
  std::string to;
  std::string reflog_message;
  std::string backup_branch;  // Set when the hub was rewound: it holds the saves that the hub dropped.
  std::vector<Conflict> conflicts;
  std::set<ProjectPath> gave_way;  // Only to be told of, so the journal does not keep them.

  // Whether the file is the person's side of a conflict.
  bool is_mine(const ProjectPath& path) const;
};

// A file that holds a move for as long as the working folder is between its two commits.
class Journal {
 public:
  explicit Journal(const std::filesystem::path& folder) : file_(folder / "journal") {}

  std::optional<Move> read() const;
  void begin(const Move& move) const;
  void add(const Conflict& conflict) const;
  void end() const;

 private:
  std::filesystem::path file_;
};

// The files that a sync brings, checked out in the Git folder. Each waits there until it takes its place by a rename.
class Incoming {
 public:
  explicit Incoming(const SyncLock& lock) : lock_(lock), folder_(lock.folder() / "incoming") {}

  // Has Git write the files that the move changes, which are those of `before` and `after`. Throws Error, also where a
  // staged change is in the way.
  void fill(const Move& move, const Tree& before, const Tree& after) const;
  void clear() const;

  std::filesystem::path file(const ProjectPath& path) const { return folder_ / "files" / path; }
  bool has(const ProjectPath& path) const;

  // As it will be after the move.
  Index index(bool with_edits) const { return read_index(lock_, with_edits, folder_ / "index"); }
  // For facts that the move itself erases. Returns `paths`, and those noted under `name` before a stop.
  std::set<ProjectPath> note(const char* name, std::set<ProjectPath> paths) const;

  // A file that `fill` did not write, or that is needed once more.
  void add(const ProjectPath& path, const Version& version, std::string_view bytes) const;
  // Replaces a waiting file's text. Should the sync stop before it is placed, `undo_edit` brings the hub's back.
  void edit(const ProjectPath& path, std::string_view text) const;
  void undo_edit(const ProjectPath& path) const;

  // Moves the file into the working folder, over whatever file is there.
  void place(const ProjectPath& path) const;

 private:
  void link_the_rest(const Tree& before, const Tree& after) const;

  const SyncLock& lock_;
  std::filesystem::path folder_;
};

}  // namespace runner::project
