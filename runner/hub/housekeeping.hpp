#pragma once

// Each run leaves about twenty loose objects, and most of them die when the ledger's history is cut. Left to itself,
// Git keeps those for two weeks, and gives up cleaning once it finds too many. docs/ledger.md has the rule.

#include <cstddef>
#include <filesystem>
#include <future>
#include <optional>
#include <stop_token>
#include <string>

#include "runner/os/os.hpp"

namespace runner::hub {

// Keeps a mirror, and its hub if that is on this disk, from growing with the number of runs.
class Housekeeper {
 public:
  Housekeeper(std::filesystem::path mirror, std::optional<std::filesystem::path> hub);
  Housekeeper(const Housekeeper&) = delete;
  Housekeeper& operator=(const Housekeeper&) = delete;
  ~Housekeeper() { stop_.request_stop(); }

  // Cheap unless there is work, which gets a thread of its own. What was written to the mirror from `in_use_since` on
  // may be the output of a run in progress. Throws Error if the last work failed.
  void tidy(const std::string& ledger_ref, std::filesystem::file_time_type in_use_since);
  // Waits for the work, unless `stop` ends it. Throws like `tidy`.
  void finish(const std::stop_token& stop);

 private:
  std::size_t count_loose() const;

  std::filesystem::path mirror_;
  std::optional<std::filesystem::path> hub_;
  std::size_t loose_left_ = 0;  // By the last work, which could not pack them.
  std::stop_source stop_;
  std::future<void> work_;
};

// Held while a repository is being packed.
os::FolderLock lock_packs(const std::filesystem::path& repository);

}  // namespace runner::hub
