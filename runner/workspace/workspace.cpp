#include "runner/workspace/workspace.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <mutex>
#include <ranges>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <strings.h>
#include <sys/vfs.h>

#include "runner/os/descriptor.hpp"
#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/os/shown.hpp"
#include "runner/workspace/given.hpp"

namespace runner::workspace {
namespace {

namespace fs = std::filesystem;

// A smaller workspace is written as fast as it is checked.
constexpr std::uintmax_t fewest_bytes_to_keep = 1 << 20;

// On tmpfs, a write through a mapping can leave a file's times as they were. Network disks cache them.
bool notes_every_change(const fs::path& folder) {
  constexpr long zfs = 0x2FC12FC1;
  constexpr auto file_systems = std::to_array<long>(
      {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, zfs});
  struct statfs disk{};
  return statfs(folder.c_str(), &disk) == 0 && std::ranges::count(file_systems, disk.f_type) > 0;
}

auto time_of_change(const struct stat& status) {
  return std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

// Returns the traits of a new folder there.
std::string make_folder(const fs::path& folder) {
  fs::create_directories(folder.parent_path());
  if (mkdir(folder.c_str(), 0755) != 0 && errno != EEXIST) os::throw_errno("make the workspace");
  return traits_of_folder(folder);
}

void require_inner_path(std::string_view path) {
  const auto is_bad = [](const auto& range) {
    const std::string part(range.begin(), range.end());
    return part.empty() || part == "." || part == ".." || strcasecmp(part.c_str(), ".git") == 0;
  };
  if (path.empty() || path.contains('\0') || std::ranges::any_of(std::views::split(path, '/'), is_bad)) {
    throw Error(fmt::format("{} is not a path that a project's file may have", os::shown(path)));
  }
}

}  // namespace

struct Workspace::State {
  fs::path folder;
  Given given;
  std::mutex mutex;
  bool is_sealed = false;
};

std::uintmax_t Given::bytes_on_disk() const {
  constexpr std::uintmax_t block_bytes = 4096;
  std::uintmax_t bytes = 0;
  for (const File& file : files | std::views::values) bytes += (file.status.st_size / block_bytes + 1) * block_bytes;
  return bytes;
}

// The time is in the past, so that any write changes it, however coarse the file system's clock.
Workspace::Workspace(const fs::path& folder)
    : Workspace(folder,
                {.time = {.tv_sec = std::time(nullptr) - 5, .tv_nsec = 0}, .folder_traits = make_folder(folder)}) {}

Workspace::Workspace(const fs::path& folder, Given given) : state_(std::make_unique<State>()) {
  state_->folder = fs::canonical(folder);
  state_->given = std::move(given);
}

Workspace::~Workspace() = default;

const fs::path& Workspace::folder() const {
  return state_->folder;
}

void Workspace::add(std::string_view path, std::string_view bytes, bool executable, std::string version) {
  require_inner_path(path);
  const auto fail = [&] { os::throw_errno(fmt::format("put {} into the workspace", os::shown(path))); };
  for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    const std::scoped_lock lock(state_->mutex);
    const auto [name, is_new] = state_->given.folders.emplace(path.substr(0, slash));
    if (is_new && mkdir((folder() / *name).c_str(), 0755) != 0 && errno != EEXIST) fail();
  }
  const os::Descriptor file(
      open((folder() / path).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, executable ? 0755 : 0644));
  const std::array times{state_->given.time, state_->given.time};
  Given::File given{.status = {}, .hash = std::hash<std::string_view>()(bytes), .version = std::move(version)};
  if (!file || !os::write_all(file.get(), bytes) || futimens(file.get(), times.data()) != 0 ||
      fstat(file.get(), &given.status) != 0) {
    fail();
  }
  const std::scoped_lock lock(state_->mutex);
  state_->given.files.insert_or_assign(std::string(path), given);
}

bool Workspace::holds(const std::string& path) const {
  return state_->given.files.contains(path);
}

void Workspace::keep_only(const std::function<bool(const std::string&, const std::string&)>& is_wanted) {
  Given& given = state_->given;
  if (given.files.empty()) return;
  const auto wanted = [&](const std::string& path, const Given::File& file) { return is_wanted(path, file.version); };
  if (scrub(folder(), given, wanted)) return;
  os::remove_tree(folder());
  if (fs::exists(folder())) throw Error("cannot clean the workspace");
  given.folder_traits = make_folder(folder());
}

// A change within the same tick of the disk's clock would not show, so this waits for the next. A disk whose ticks are
// longer than that wait gets a new workspace each time.
void Workspace::seal() {
  if (state_->given.bytes_on_disk() < fewest_bytes_to_keep || !notes_every_change(folder())) return;
  auto newest = time_of_change({});
  for (const Given::File& file : state_->given.files | std::views::values)
    newest = std::max(newest, time_of_change(file.status));
  constexpr int most_looks = 50;
  for (int look = 0; look < most_looks && !state_->is_sealed; ++look) {
    if (look > 0) std::this_thread::sleep_for(std::chrono::microseconds(250));
    struct stat now{};
    state_->is_sealed = utimensat(AT_FDCWD, folder().c_str(), nullptr, 0) == 0 && stat(folder().c_str(), &now) == 0 &&
                        time_of_change(now) > newest;
  }
}

const Given* Workspace::retire() {
  const bool is_kept = state_->is_sealed && scrub(folder(), state_->given, [](auto&&...) { return true; });
  return is_kept ? &state_->given : nullptr;
}

Survey Workspace::survey(const actions::Action& action, const InProject& in_project) const {
  return compare(folder(), state_->given, action, in_project);
}

std::string Workspace::read(std::string_view path) const {
  require_inner_path(path);
  if (!os::is_plain_file(folder(), path)) {
    throw Error(fmt::format("cannot read {}: it is missing, or is not a plain file", os::shown(path)));
  }
  return os::read_file(folder() / path);
}

}  // namespace runner::workspace
