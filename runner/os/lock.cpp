#include "runner/os/lock.hpp"

#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "runner/os/error.hpp"

namespace runner::os {
namespace {

Descriptor open_folder(const std::filesystem::path& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder, Sharing sharing) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  folder_ = open_folder(folder);
  if (folder_ && TEMP_FAILURE_RETRY(flock(folder_.get(), sharing == Sharing::shared ? LOCK_SH : LOCK_EX)) == 0) return;
  throw Error(fmt::format("cannot lock {}: {}", folder.string(), failure ? failure.message() : std::strerror(errno)));
}

FolderLock::~FolderLock() {
  // A child between fork and exec shares the descriptor, so closing alone might not lift the lock.
  flock(folder_.get(), LOCK_UN);
}

bool FolderLock::is_held(const std::filesystem::path& folder) {
  const Descriptor probe = open_folder(folder);
  if (!probe) return false;
  const bool held = flock(probe.get(), LOCK_EX | LOCK_NB) != 0;
  flock(probe.get(), LOCK_UN);
  return held;
}

}  // namespace runner::os
