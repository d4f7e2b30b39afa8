#include "runner/workspace/shelf.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>

#include <fmt/core.h>

#include "runner/os/files.hpp"
#include "runner/os/hash.hpp"
#include "runner/workspace/given.hpp"

namespace runner::workspace {
namespace {

namespace fs = std::filesystem;

constexpr auto longest_rest = std::chrono::days(7);
constexpr std::uintmax_t most_bytes = std::uintmax_t{20} << 30;

std::uintmax_t bytes_in(const fs::path& place) {
  std::uintmax_t bytes = 0;
  std::ifstream(place / "bytes") >> bytes;
  return bytes;
}

}  // namespace

Shelf::Shelf(fs::path shelf, std::string_view key, fs::path run_folder)
    : shelf_(std::move(shelf)),
      place_(shelf_ / fmt::format("{:016x}", os::stable_hash(key))),
      run_folder_(std::move(run_folder)) {}

std::unique_ptr<Workspace> Shelf::take(const fs::path& folder) const {
  const fs::path taken = run_folder_ / "taken";
  std::error_code absent;
  fs::rename(place_, taken, absent);
  drop_old_and_surplus();
  if (!absent && os::is_plain_file(taken, "manifest") && fs::is_directory(fs::symlink_status(taken / "files"))) {
    if (std::optional<Given> given = read_manifest(os::read_file(taken / "manifest"))) {
      fs::rename(taken / "files", folder, absent);
      if (!absent) return std::make_unique<Workspace>(folder, std::move(*given));
    }
  }
  return std::make_unique<Workspace>(folder);
}

void Shelf::put_back(Workspace& workspace) const noexcept {
  try {
    keep(workspace);
  } catch (const std::exception&) {
    os::remove_tree(run_folder_ / "kept");
  }
  drop_old_and_surplus();
}

// Throws where another run of the action has put its own back first.
void Shelf::keep(Workspace& workspace) const {
  const Given* given = workspace.retire();
  if (given == nullptr) return;
  const fs::path kept = run_folder_ / "kept";
  os::write_file(kept / "manifest", manifest_of(*given));
  os::write_file(kept / "bytes", std::to_string(given->bytes_on_disk()));
  fs::permissions(kept, fs::perms::owner_all);
  fs::rename(workspace.folder(), kept / "files");
  fs::create_directories(shelf_);
  fs::rename(kept, place_);
}

void Shelf::drop_old_and_surplus() const {
  std::error_code gone;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  std::uintmax_t bytes = 0;
  for (fs::directory_iterator place(shelf_, gone); place != fs::directory_iterator(); place.increment(gone)) {
    newest_first.emplace(place->last_write_time(gone), place->path());
    bytes += bytes_in(*place);
  }
  std::uintmax_t room = std::min(most_bytes, (fs::space(shelf_, gone).available + bytes) / 4);
  for (const auto& [used, place] : newest_first) {
    const std::uintmax_t size = bytes_in(place);
    if (size <= room && used > fs::file_time_type::clock::now() - longest_rest) {
      room -= size;
      continue;
    }
    fs::rename(place, run_folder_ / "dropped", gone);
    os::remove_tree(run_folder_ / "dropped");
  }
}

}  // namespace runner::workspace
