#include "runner/os/disk.hpp"

#include <limits>

#include <sys/statvfs.h>
#include <unistd.h>

namespace runner::os {

bool tells_of_full_disk(std::string_view words) {
  // Go and Node begin them with a small letter, and Git has words of its own.
  return words.contains("o space left on device") || words.contains("isk quota exceeded") ||
         words.contains("Out of diskspace");
}

std::uintmax_t room_in(const std::filesystem::path& folder) {
  struct statvfs disk{};
  if (statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return std::numeric_limits<std::uintmax_t>::max();
  if (disk.f_files > 0 && disk.f_favail == 0) return 0;
  return std::uintmax_t{geteuid() == 0 ? disk.f_bfree : disk.f_bavail} * disk.f_frsize;
}

}  // namespace runner::os
