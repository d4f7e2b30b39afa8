#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "runner/git/repository.hpp"
#include "runner/project/project.hpp"

namespace runner::trust {

// What a clone itself has saved, by its reflogs. Nothing here rests on what a commit or the ledger says of its author.
class OwnSaves {
 public:
  explicit OwnSaves(const project::Project& project);

  // With merges, and with copies of other people's commits, as a rebase makes them.
  const std::set<git::Id>& made() const { return made_; }
  // Whether a commit that was made from the working folder gave a file beside the actions this content, or deleted it.
  bool wrote(const std::string& path, const git::Entry& entry);

 private:
  std::multimap<std::string, git::Entry> read_edits() const;

  const project::Project& project_;
  std::set<git::Id> made_;
  std::set<std::string> edits_;  // For `git diff-tree --stdin`: a commit, and after an amendment the one it replaced.
  std::optional<std::multimap<std::string, git::Entry>> written_;
};

}  // namespace runner::trust
