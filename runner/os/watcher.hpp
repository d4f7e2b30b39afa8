#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "runner/os/descriptor.hpp"

namespace runner::os {

// Sleeps until a file changes in a watched folder, without using the processor.
class Watcher {
 public:
  enum class Depth { folder, tree };

  Watcher();

  // Call again after each change, to take in new folders. False where changes could go unseen: the folder is missing
  // or on a network drive, or the system has no watches left.
  bool watch(const std::filesystem::path& folder, Depth depth);

  // True when a file changed, false after `wake` or the time limit. Git's `.lock` files do not count.
  bool wait(std::optional<std::chrono::milliseconds> time_limit);
  // From any thread.
  void wake() const;

 private:
  bool read_changes() const;

  Descriptor changes_;
  Descriptor wakes_;
};

}  // namespace runner::os
