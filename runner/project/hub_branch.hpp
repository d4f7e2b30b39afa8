#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/project/project.hpp"
#include "runner/project/tree_merge.hpp"

namespace runner::project {

// What a sync did to the working folder.
struct Arrival {
  std::vector<std::string> added;
  std::vector<std::string> changed;
  std::vector<std::string> deleted;
  std::vector<std::string> pointers;  // Files in Git LFS that came without their bytes.
  std::vector<Conflict> conflicts;
  std::string backup_branch;  // Set when the hub was rewound: it holds the saves that the hub dropped.
};

// The current branch and its namesake on the hub, reached through the clone's own remote.
class HubBranch {
 public:
  // Throws Error unless the project has a hub and is settled on a branch.
  explicit HubBranch(const Project& project);

  const std::string& name() const { return name_; }

  // The hub's tip; absent where it lacks the branch. A project with no saves first moves to the hub's default branch.
  std::optional<std::string> fetch();
  // The tip as last fetched, if `head` has new saves on top of it and needs no sync.
  std::optional<std::string> tip_to_push_onto(const std::string& head) const;
  // Absent while that branch has no saves.
  std::optional<std::string> hubs_default() const;
  // Brings `tip` into the branch and the working folder, whole or not at all. Absent when it was there already.
  std::optional<Arrival> take(const std::string& tip) const;
  // Pushes `head`, provided that the hub is still at `tip`. Returns the hub's words where that fails.
  std::optional<std::string> push(const std::string& head, const std::optional<std::string>& tip) const;
  // Makes plain `git push` and `git pull` work on a branch that follows nothing yet.
  static void follow(const Project& project, const std::string& remote, const std::string& branch);

 private:
  std::string ref() const { return "refs/heads/" + name_; }
  std::string tracking_ref() const { return "refs/remotes/" + remote_ + "/" + name_; }
  bool adopt_default_branch();
  std::optional<std::string> last_dropped_save(const std::string& head, const std::string& tip) const;

  const Project& project_;
  std::string name_;
  std::string remote_;
};

}  // namespace runner::project
