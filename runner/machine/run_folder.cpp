#include "runner/machine/run_folder.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "runner/os/files.hpp"
#include "runner/os/text.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::machine {
namespace {

namespace fs = std::filesystem;

fs::path all_runs(const Site& site) {
  return site.cache() / "runs";
}

// The nonce comes from the ledger, which anyone who can push can write.
std::optional<fs::path> folder_of(const Site& site, const ledger::Lease& lease) {
  const bool plain = std::ranges::all_of(lease.nonce, [](unsigned char byte) { return std::isxdigit(byte) != 0; });
  return plain && lease.nonce.starts_with(site.identity().id) ? std::optional(all_runs(site) / lease.nonce)
                                                              : std::nullopt;
}

}  // namespace

RunFolder::RunFolder(const Site& site) : nonce_(site.identity().id + random_token()), path_(all_runs(site) / nonce_) {
  const os::FolderLock against_sweeps(all_runs(site));
  lock_ = std::make_unique<os::FolderLock>(path_);
  fs::permissions(path_, fs::perms::owner_all);
}

RunFolder::~RunFolder() {
  os::remove_tree(path_);
}

void RunFolder::log(std::string_view text) const {
  std::ofstream(path_ / "log", std::ios::app) << text;
  if (echo_) echo_(text);
}

void RunFolder::note(std::string_view line) const {
  log(sandbox::masked(os::printable(line)) + '\n');
}

std::optional<std::string> local_log(const Site& site, const ledger::Lease& lease) {
  const auto folder = folder_of(site, lease);
  try {
    if (folder) return os::read_file(*folder / "log");
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

bool was_abandoned_here(const Site& site, const ledger::Lease& lease) {
  const auto folder = folder_of(site, lease);
  const os::FolderLock against_other_probes(all_runs(site));
  return folder && !os::FolderLock::is_held(*folder);
}

void sweep_run_folders(const Site& site) {
  const os::FolderLock against_new_runs(all_runs(site));
  for (const fs::directory_entry& folder : fs::directory_iterator(all_runs(site))) {
    if (!os::FolderLock::is_held(folder)) os::remove_tree(folder);
  }
}

bool between_runs(const Site& site, const std::function<void()>& work) {
  sweep_run_folders(site);
  const os::FolderLock against_new_runs(all_runs(site));
  if (!fs::is_empty(all_runs(site))) return false;
  work();
  return true;
}

}  // namespace runner::machine
