// Files, locks and the user's folders.
#include <array>
#include <cstring>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <fmt/core.h>

#include "runner/os/posix.hpp"

namespace runner::os {
namespace {

namespace fs = std::filesystem;

// The XDG specification has a relative path ignored.
fs::path user_folder(const char* name, const char* below_home) {
  if (const fs::path chosen = variable(name); chosen.is_absolute()) return chosen / "runner";
  if (const fs::path home = variable("HOME"); home.is_absolute()) return home / below_home / "runner";
  throw Error("cannot tell where your home folder is", fmt::format("Set HOME or {} to an absolute path.", name));
}

Descriptor open_folder(const std::filesystem::path& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

std::string stamp_of(const struct stat& file) {
  return fmt::format("{} {} {:o} {} {} {}.{}", file.st_ino, file.st_size, file.st_mode, file.st_nlink,
                     file.st_mtim.tv_sec, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

}  // namespace

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

std::expected<std::string, std::errc> try_read_all(int descriptor, std::size_t limit) {
  std::string bytes;
  // A string that grew by doubling would need up to three times a large file's size.
  if (struct stat status{}; fstat(descriptor, &status) == 0)
    bytes.reserve(std::min<std::size_t>(status.st_size, limit));
  std::array<char, 65536> block;
  while (bytes.size() < limit) {
    const auto size = TEMP_FAILURE_RETRY(read(descriptor, block.data(), std::min(block.size(), limit - bytes.size())));
    if (size < 0) return std::unexpected(std::errc{errno});
    if (size == 0) break;
    bytes.append(block.data(), size);
  }
  return bytes;
}

std::string read_all(int descriptor, std::size_t limit) {
  auto bytes = try_read_all(descriptor, limit);
  if (!bytes) throw Error("cannot read: " + std::make_error_code(bytes.error()).message());
  return std::move(*bytes);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto size = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    // Node leaves a pipe that we share non-blocking when it is killed.
    if (size < 0 && (errno != EAGAIN || fcntl(descriptor, F_SETFL, 0) != 0)) return false;
    bytes.remove_prefix(std::max<ssize_t>(size, 0));
  }
  return true;
}

std::expected<std::string, std::errc> try_read_file(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::unexpected(std::errc{errno});
  return try_read_all(file.get());
}

FileStatus status_of(const fs::path& path) {
  using enum fs::file_type;
  struct stat file{};
  if (lstat(path.c_str(), &file) != 0) return {errno == ENOENT || errno == ENOTDIR ? not_found : none};
  const fs::file_type type = S_ISREG(file.st_mode)   ? regular
                             : S_ISDIR(file.st_mode) ? directory
                             : S_ISLNK(file.st_mode) ? symlink
                                                     : unknown;
  return {type, static_cast<std::uintmax_t>(file.st_size), (file.st_mode & S_IXUSR) != 0, stamp_of(file)};
}

std::optional<std::string> read_plain_file(const fs::path& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return read_all(file.get(), limit);
}

std::string create_file(const fs::path& root, const fs::path& path, std::string_view bytes, bool is_executable) {
  Descriptor folder = open_folder(root);
  for (const fs::path& name : path.parent_path()) {
    const auto enter = [&] {
      return openat(folder.get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    };
    int inner = enter();
    if (inner < 0 && errno == ENOENT && (mkdirat(folder.get(), name.c_str(), 0755) == 0 || errno == EEXIST))
      inner = enter();
    if (inner < 0) throw_errno("make the folder of " + path.string());
    folder = Descriptor(inner);
  }
  const Descriptor file(openat(folder.get(), path.filename().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                               is_executable ? 0755 : 0644));
  // In the past, so that any write changes it, however coarse the file system's clock.
  const timespec time{.tv_sec = std::time(nullptr) - 5, .tv_nsec = 0};
  struct stat status{};
  if (!file || !write_all(file.get(), bytes) || futimens(file.get(), std::array{time, time}.data()) != 0 ||
      fstat(file.get(), &status) != 0) {
    throw_errno("write " + path.string());
  }
  return stamp_of(status);
}

bool is_ours(const fs::path& path) {
  struct stat file{};
  return stat(path.c_str(), &file) == 0 && file.st_uid == geteuid();
}

bool may_write(const fs::path& path) {
  return access(path.c_str(), W_OK) == 0;
}

bool lacks_group_of(const fs::path& folder, const fs::path& file) {
  struct stat outer{}, inner{};
  return stat(folder.c_str(), &outer) == 0 && (outer.st_mode & S_ISGID) != 0 && lstat(file.c_str(), &inner) == 0 &&
         inner.st_gid != outer.st_gid;
}

std::uintmax_t room_in(const std::filesystem::path& folder) {
  struct statvfs disk{};
  if (statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return std::numeric_limits<std::uintmax_t>::max();
  if (disk.f_files > 0 && disk.f_favail == 0) return 0;
  return std::uintmax_t{geteuid() == 0 ? disk.f_bfree : disk.f_bavail} * disk.f_frsize;
}

FolderLock::FolderLock(const std::filesystem::path& folder, Sharing sharing) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  folder_ = open_folder(folder);
  if (folder_ && TEMP_FAILURE_RETRY(flock(folder_.get(), sharing == Sharing::shared ? LOCK_SH : LOCK_EX)) == 0) return;
  throw Error(fmt::format("cannot lock {}: {}", folder.string(), failure ? failure.message() : std::strerror(errno)));
}

FolderLock::~FolderLock() {
  // A child between fork and exec shares the descriptor, so closing alone might not lift the lock.
  if (folder_) flock(folder_.get(), LOCK_UN);
}

bool FolderLock::is_held(const std::filesystem::path& folder) {
  const Descriptor probe = open_folder(folder);
  if (!probe) return false;
  const bool held = flock(probe.get(), LOCK_EX | LOCK_NB) != 0;
  flock(probe.get(), LOCK_UN);
  return held;
}

fs::path home_folder() {
  const fs::path home = variable("HOME");
  return home.is_absolute() ? (home / "").lexically_normal().parent_path() : fs::path();
}

fs::path config_folder() {
  return user_folder("XDG_CONFIG_HOME", ".config");
}

fs::path data_folder() {
  return user_folder("XDG_DATA_HOME", ".local/share");
}

fs::path state_folder() {
  return user_folder("XDG_STATE_HOME", ".local/state");
}

fs::path cache_folder() {
  return user_folder("XDG_CACHE_HOME", ".cache");
}

}  // namespace runner::os
