#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runner/ledger/records.hpp"
#include "runner/machine/client.hpp"
#include "runner/os/os.hpp"

namespace runner::machine {

// Where one claim keeps its workspace and its log so far. It is locked for as long as its process lives.
class RunFolder {
 public:
  explicit RunFolder(const Client& client);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  // Names the claim in the ledger.
  const std::string& nonce() const { return nonce_; }
  const std::filesystem::path& path() const { return path_; }
  // False once something has emptied or overwritten the cache.
  bool is_intact() const;
  void echo_to(std::function<void(std::string_view)> echo) { echo_ = std::move(echo); }
  void log(std::string_view text) const;
  // Frees all the room that it can. The log stays.
  void empty() const;
  // One of the runner's own lines.
  void note(std::string_view line) const;

 private:
  std::string nonce_;
  std::filesystem::path path_;
  std::unique_ptr<os::FolderLock> lock_;
  std::function<void(std::string_view)> echo_;
};

// The log so far, if the run is or was running on this machine and its folder is still there.
std::optional<std::string> local_log(const Client& client, const ledger::Lease& lease);

// Whether this machine made the claim, in a process that is gone.
bool was_abandoned_here(const Client& client, const ledger::Lease& lease);

// No run that is in progress here, or that begins later, writes anything before this time.
std::filesystem::file_time_type start_of_oldest_run(const Client& client);

// Frees the room that the runs of processes that are gone take, but for their logs.
void empty_dead_run_folders(const Client& client);

// Removes the folders of processes that are gone, and calls `work` while no run can begin here. False, without calling
// it, when one is in progress.
bool between_runs(const Client& client, const std::function<void()>& work);

}  // namespace runner::machine
