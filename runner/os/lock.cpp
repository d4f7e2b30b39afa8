#include "runner/os/lock.hpp"

#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "runner/os/error.hpp"

namespace runner::os {

FolderLock::FolderLock(const std::filesystem::path& folder, Sharing sharing) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ >= 0 && TEMP_FAILURE_RETRY(flock(descriptor_, sharing == Sharing::shared ? LOCK_SH : LOCK_EX)) == 0) {
    return;
  }
  const std::string cause = failure ? failure.message() : std::strerror(errno);
  close(descriptor_);
  throw Error(fmt::format("cannot lock {}: {}", folder.string(), cause));
}

FolderLock::~FolderLock() {
  // A child between fork and exec shares the descriptor, so closing alone might not lift the lock.
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

bool FolderLock::is_held(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool held = flock(descriptor, LOCK_EX | LOCK_NB) != 0;
  flock(descriptor, LOCK_UN);
  close(descriptor);
  return held;
}

}  // namespace runner::os
