#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "runner/os/os.hpp"
#include "runner/project/project.hpp"

namespace runner::project {

// Lets one command at a time sync or push a working folder. A Git that is killed leaves its lock files behind, and then
// refuses all work, so this removes those that date from the life of a holder that was killed.
class SyncLock {
 public:
  // Waits for the present holder.
  explicit SyncLock(const Project& project);
  SyncLock(const SyncLock&) = delete;
  SyncLock& operator=(const SyncLock&) = delete;
  ~SyncLock();

  const Project& project() const { return project_; }
  // The holder's own, inside the Git folder.
  const std::filesystem::path& folder() const { return folder_; }

  // For a Git that works on the index. Should it outlive this process, the next holder waits for it.
  os::Finished try_git(std::vector<std::string> arguments, std::string input = {},
                       std::map<std::string, std::optional<std::string>> environment = {}) const;

 private:
  void clear_up_after_kill() const;

  const Project& project_;
  std::filesystem::path folder_;
  os::FolderLock lock_;
  std::optional<os::FolderLock> shared_with_children_;
  std::jthread heartbeat_;
};

}  // namespace runner::project
