#include <fstream>
#include <iomanip>
#include <sstream>

#include "runner/os/os.hpp"
#include "runner/text.hpp"
#include "runner/workspace/workspace.hpp"

namespace runner::workspace {
namespace {

namespace fs = std::filesystem;

constexpr auto longest_rest = std::chrono::days(7);
// A smaller workspace is written as fast as it is moved.
constexpr std::uintmax_t fewest_bytes = 1 << 20, most_bytes = std::uintmax_t{20} << 30;

std::uintmax_t bytes_on_disk(const Workspace::Files& files) {
  constexpr std::uintmax_t block_bytes = 4096;
  std::uintmax_t bytes = 0;
  for (const auto& [path, file] : files) bytes += (file.size / block_bytes + 1) * block_bytes;
  return bytes;
}

std::uintmax_t bytes_in(const fs::path& place) {
  std::uintmax_t bytes = 0;
  std::ifstream(place / "bytes") >> bytes;
  return bytes;
}

// Empty for one that is damaged. Its first line is the hash of the rest.
Workspace::Files read_manifest(const std::string& text) {
  Workspace::Files files;
  if (first_line(text) != std::to_string(stable_hash(text.substr(text.find('\n') + 1)))) return files;
  std::istringstream fields(text.substr(text.find('\n') + 1));
  Workspace::Given file;
  for (std::string path; fields >> std::quoted(path) >> std::quoted(file.stamp) >> file.size >> file.executable >>
                         file.hash >> std::quoted(file.version);) {
    files.emplace_hint(files.end(), path, file);
  }
  return files;
}

}  // namespace

Cache::Cache(fs::path folder, std::string_view key, fs::path run_folder)
    : folder_(std::move(folder)),
      place_(folder_ / fmt::format("{:016x}", stable_hash(key))),
      run_folder_(std::move(run_folder)) {}

Workspace::Files Cache::take(const fs::path& workspace) const {
  const fs::path taken = run_folder_ / "taken";
  std::error_code absent;
  fs::rename(place_, taken, absent);
  drop_old_and_surplus();
  Workspace::Files files = read_manifest(os::try_read_file(taken / "manifest").value_or(""));
  if (files.empty()) return {};
  fs::rename(taken / "files", workspace, absent);
  return absent ? Workspace::Files() : files;
}

void Cache::seal(const Workspace& workspace) {
  is_worth_keeping_ = bytes_on_disk(workspace.given()) >= fewest_bytes && os::settle_stamps(workspace.folder());
}

void Cache::put_back(const Workspace& workspace) const noexcept {
  try {
    if (is_worth_keeping_) keep(workspace);
  } catch (const std::exception&) {
    os::remove_tree(run_folder_ / "kept");
  }
  drop_old_and_surplus();
}

// Throws where another run of the action has put its own back first.
void Cache::keep(const Workspace& workspace) const {
  const fs::path kept = run_folder_ / "kept", files = kept / "files";
  std::ostringstream manifest;
  std::optional<ProjectPath> last_folder;
  for (const auto& [path, file] : workspace.given()) {
    const fs::path from = workspace.folder() / path, to = files / path;
    if (os::status_of(from).stamp != file.stamp) continue;
    if (std::exchange(last_folder, path.folder()) != path.folder()) fs::create_directories(to.parent_path());
    fs::rename(from, to);
    manifest << std::quoted(path.str()) << std::quoted(os::status_of(to).stamp) << file.size << ' ' << file.executable
             << ' ' << file.hash << std::quoted(file.version);
  }
  os::write_file(kept / "manifest", fmt::format("{}\n{}", stable_hash(manifest.view()), manifest.view()));
  os::write_file(kept / "bytes", std::to_string(bytes_on_disk(workspace.given())));
  fs::permissions(kept, fs::perms::owner_all);
  fs::create_directories(folder_);
  fs::rename(kept, place_);
}

void Cache::drop_old_and_surplus() const {
  std::error_code gone;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  std::uintmax_t bytes = 0;
  for (const fs::path& place : os::entries_of(folder_)) {
    newest_first.emplace(fs::last_write_time(place, gone), place);
    bytes += bytes_in(place);
  }
  std::uintmax_t room = std::min(most_bytes, (fs::space(folder_, gone).available + bytes) / 4);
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
