#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "runner/project/sync_lock.hpp"
#include "runner/project/tree_merge.hpp"

namespace runner::project {

// For `git update-index -z --index-info`.
std::string index_info(const Tree& tree);

// Makes a merge's trees and files in the clone's object store, away from its working folder and index.
class MergeArea {
 public:
  explicit MergeArea(const SyncLock& lock);
  MergeArea(const MergeArea&) = delete;
  MergeArea& operator=(const MergeArea&) = delete;
  ~MergeArea();

  Tree read_tree(const std::string& commit) const;
  // The files that differ between two commits, as each has them. All of `to`'s where there is no `from`.
  std::pair<Tree, Tree> read_differences(const std::optional<std::string>& from, const std::string& to) const;
  std::string write_tree(const Tree& tree) const;
  // As a checkout would write it.
  std::string read_file(const ProjectPath& path, const Version& version) const;

  // Joins edits to different lines of a text file. Never of a mesh, whose lines refer to each other by position, nor
  // of a chain's companion.
  std::optional<Version> combine(const ProjectPath& path, const Version& base, const Version& mine,
                                 const Version& hubs) const;
  // The same for the working file at `path` and the file `hubs`. Returns the text.
  std::optional<std::string> combine_working_file(const ProjectPath& path, const Version& base,
                                                  const std::filesystem::path& hubs) const;

 private:
  bool is_joinable(const ProjectPath& path) const;
  std::filesystem::path copy_of(const char* name, std::string_view bytes) const;
  std::optional<std::string> join_lines(const std::filesystem::path& base, const std::filesystem::path& mine,
                                        const std::filesystem::path& hubs) const;

  const SyncLock& lock_;
  const Project& project_;
  std::filesystem::path folder_;
};

}  // namespace runner::project
