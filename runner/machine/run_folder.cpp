#include "runner/machine/run_folder.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::machine {
namespace {

namespace fs = std::filesystem;

constexpr const char* seal_file = "claim";

fs::path all_runs(const Client& client) {
  return client.cache() / "runs";
}

// The nonce comes from the ledger, which anyone who can push can write.
std::optional<fs::path> folder_of(const Client& client, const ledger::Lease& lease) {
  if (!is_token(lease.nonce)) return std::nullopt;
  const fs::path folder = all_runs(client) / lease.nonce;
  // The folder still tells, should the machine have lost its id.
  return lease.nonce.starts_with(client.identity().id) || fs::exists(folder) ? std::optional(folder) : std::nullopt;
}

std::vector<fs::path> dead_run_folders(const Client& client) {
  std::vector<fs::path> folders = os::entries_of(all_runs(client));
  std::erase_if(folders, os::FolderLock::is_held);
  return folders;
}

void remove_bulk(const fs::path& folder) {
  for (const char* name : {"workspace", "scratch", "lfs.git", "taken", "kept"}) os::remove_tree(folder / name);
}

}  // namespace

RunFolder::RunFolder(const Client& client)
    : nonce_(client.identity().id + random_token()), path_(all_runs(client) / nonce_) {
  const os::FolderLock against_sweeps(all_runs(client));
  lock_ = std::make_unique<os::FolderLock>(path_);
  fs::permissions(path_, fs::perms::owner_all);
  os::write_file(path_ / seal_file, nonce_);
}

bool RunFolder::is_intact() const {
  std::string sealed;
  std::ifstream(path_ / seal_file) >> sealed;
  return sealed == nonce_;
}

RunFolder::~RunFolder() {
  os::remove_tree(path_);
}

void RunFolder::empty() const {
  remove_bulk(path_);
}

void RunFolder::log(std::string_view text) const {
  std::ofstream(path_ / "log", std::ios::app) << text;
  if (echo_) echo_(text);
}

void RunFolder::note(std::string_view line) const {
  log(masked(printable(line)) + '\n');
}

std::optional<std::string> local_log(const Client& client, const ledger::Lease& lease) {
  const auto folder = folder_of(client, lease);
  if (!folder) return std::nullopt;
  auto log = os::try_read_file(*folder / "log");
  return log ? std::optional(std::move(*log)) : std::nullopt;
}

bool was_abandoned_here(const Client& client, const ledger::Lease& lease) {
  const auto folder = folder_of(client, lease);
  const os::FolderLock against_other_probes(all_runs(client));
  return folder && !os::FolderLock::is_held(*folder);
}

fs::file_time_type start_of_oldest_run(const Client& client) {
  const os::FolderLock against_new_runs(all_runs(client));
  fs::file_time_type oldest = fs::file_time_type::clock::now();
  for (const fs::path& folder : os::entries_of(all_runs(client))) {
    std::error_code gone;
    const fs::file_time_type began = fs::last_write_time(folder / seal_file, gone);
    if (!gone && os::FolderLock::is_held(folder)) oldest = std::min(oldest, began);
  }
  // Some disks round times down.
  return oldest - std::chrono::seconds(2);
}

void empty_dead_run_folders(const Client& client) {
  const os::FolderLock against_new_runs(all_runs(client));
  for (const fs::path& folder : dead_run_folders(client)) remove_bulk(folder);
}

bool between_runs(const Client& client, const std::function<void()>& work) {
  const os::FolderLock against_new_runs(all_runs(client));
  for (const fs::path& folder : dead_run_folders(client)) os::remove_tree(folder);
  if (!fs::is_empty(all_runs(client))) return false;
  work();
  return true;
}

}  // namespace runner::machine
