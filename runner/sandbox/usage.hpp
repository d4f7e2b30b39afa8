#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <fts.h>
#include <sys/types.h>

// Measures what steps use, from outside their sandbox. Sizes are in bytes. What ends while it is measured counts as 0.
namespace runner::sandbox {

struct Processes {
  std::vector<pid_t> ids;
  int threads = 0;
  std::uint64_t memory = 0;  // Resident or swapped, without mapped files. A shared page counts for each of its users.
};

// `root` and all below it. Stops counting once there are more than `most_threads`.
Processes processes_from(pid_t root, int most_threads);
// Counts a shared page once, which takes the kernel far longer.
std::uint64_t exact_memory_of(std::span<const pid_t> processes);
// The open files that no folder lists.
std::uint64_t nameless_files_of(std::span<const pid_t> processes);

struct Room {
  std::uint64_t memory = 0;
  std::uint64_t disk = 0;
  std::uint64_t files = 0;  // 0 where the file system has no fixed number.
};

// What the machine has left, with the disk that holds `folder`.
Room room_at(const std::filesystem::path& folder);
std::uint64_t installed_memory();

// Adds up the files that changed after `since`, in as many instalments as the caller likes. Follows no link.
class DiskCount {
 public:
  DiskCount(std::vector<std::string> folders, std::chrono::system_clock::time_point since);

  // True once every file has been seen.
  bool advance(std::chrono::steady_clock::time_point until);
  std::uint64_t bytes() const { return bytes_; }

 private:
  std::chrono::system_clock::time_point since_;
  std::unique_ptr<FTS, decltype(&fts_close)> walk_{nullptr, fts_close};
  std::uint64_t bytes_ = 0;
};

}  // namespace runner::sandbox
