#pragma once

#include <optional>
#include <string>

#include "runner/project/checkout.hpp"
#include "runner/project/sync_lock.hpp"

namespace runner::project {

// The current branch and its namesake on the hub, reached through the clone's own remote.
class HubBranch {
 public:
  // Throws Error unless the project has a hub and is settled on a branch.
  explicit HubBranch(const SyncLock& lock);

  const std::string& name() const { return name_; }
  bool has_several_urls() const { return !uses_lease_; }

  // The hub's tip; absent where it lacks the branch. A project with no saves first moves to the hub's default branch.
  std::optional<std::string> fetch();
  // The tip as last fetched, if `head` has new saves on top of it and needs no sync.
  std::optional<std::string> tip_to_push_onto(const std::string& head) const;
  // Absent while that branch has no saves.
  std::optional<std::string> hubs_default() const;
  // Brings `tip` into the branch and the working folder. Absent when it was there already.
  std::optional<SyncResult> take(const std::string& tip) const;
  // Pushes `head`, provided that the hub is still at `tip`. Returns the hub's words where that fails.
  std::optional<std::string> push(const std::string& head, const std::optional<std::string>& tip) const;
  // Makes plain `git push` and `git pull` work on a branch that follows nothing yet.
  static void follow(const Project& project, const std::string& remote, const std::string& branch);

 private:
  std::string ref() const { return "refs/heads/" + name_; }
  std::string tracking_ref() const { return "refs/remotes/" + remote_ + "/" + name_; }
  bool adopt_default_branch();
  std::optional<std::string> last_dropped_save(const std::string& head, const std::string& tip) const;

  const SyncLock& lock_;
  const Project& project_;
  std::string name_;
  std::string remote_;
  // A lease fails on a second URL that lacks the machines' saves, so a push to several goes without, after a fetch.
  bool uses_lease_ = true;
  std::optional<std::filesystem::path> hub_folder_;  // Of a hub on this disk.
};

}  // namespace runner::project
