#include "runner/sandbox/usage.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>

#include <fmt/core.h>
#include <linux/kcmp.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runner/os/files.hpp"

namespace runner::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kilobyte = 1024;

// A file of /proc with lines such as "VmSwap:  12 kB".
class Figures {
 public:
  explicit Figures(const fs::path& file) { std::getline(std::ifstream(file), text_, '\0'); }

  std::uint64_t operator[](std::string_view name) const {
    const auto line = text_.find(fmt::format("\n{}:", name));
    return line == std::string::npos ? 0 : std::strtoull(&text_[line + name.size() + 2], nullptr, 10);
  }

 private:
  std::string text_;
};

fs::path folder_of(pid_t process) {
  return fmt::format("/proc/{}", process);
}

std::uint64_t memory_in(const Figures& status) {
  return (status["RssAnon"] + status["RssShmem"] + status["VmSwap"]) * kilobyte;
}

// An empty file takes room too.
std::uint64_t room_taken_by(const struct stat& file) {
  constexpr std::uint64_t block_bytes = 512, smallest_file = 4096;
  const std::uint64_t names = S_ISDIR(file.st_mode) ? 1 : std::max<std::uint64_t>(file.st_nlink, 1);
  return std::max(file.st_blocks * block_bytes / names, smallest_file);
}

}  // namespace

Processes processes_from(pid_t root, int most_threads) {
  Processes found{.ids = {root}};
  for (std::size_t next = 0; next < found.ids.size() && found.threads <= most_threads; ++next) {
    std::uint64_t memory = 0;
    for (const fs::path& thread : os::entries_of(folder_of(found.ids[next]) / "task")) {
      ++found.threads;
      // The first thread shows none if it has ended before the others.
      if (memory == 0) memory = memory_in(Figures(thread / "status"));
      std::ifstream children(thread / "children");
      for (pid_t child = 0; children >> child;) found.ids.push_back(child);
    }
    found.memory += memory;
  }
  return found;
}

std::uint64_t exact_memory_of(std::span<const pid_t> processes) {
  std::uint64_t total = 0;
  for (const pid_t process : processes) {
    const Figures status(folder_of(process) / "status");
    // Between vfork and exec, a child has its parent's memory.
    if (syscall(SYS_kcmp, process, status["PPid"], KCMP_VM, 0, 0) == 0) continue;
    const Figures shares(folder_of(process) / "smaps_rollup");
    const std::uint64_t share = (shares["Pss_Anon"] + shares["Pss_Shmem"] + shares["SwapPss"]) * kilobyte;
    // A process can close that file to us.
    total += share != 0 ? share : memory_in(Figures(folder_of(process) / "status"));
  }
  return total;
}

std::uint64_t nameless_files_of(std::span<const pid_t> processes) {
  std::map<std::pair<dev_t, ino_t>, std::uint64_t> files;
  for (const pid_t process : processes) {
    for (const fs::path& descriptor : os::entries_of(folder_of(process) / "fd")) {
      struct stat file{};
      if (stat(descriptor.c_str(), &file) != 0 || !S_ISREG(file.st_mode) || file.st_nlink != 0) continue;
      files[{file.st_dev, file.st_ino}] = room_taken_by(file);
    }
  }
  std::uint64_t total = 0;
  for (const auto& [file, size] : files) total += size;
  return total;
}

Room room_at(const fs::path& folder) {
  const Figures memory("/proc/meminfo");
  struct statvfs disk{};
  statvfs(folder.c_str(), &disk);
  return {(memory["MemAvailable"] + memory["SwapFree"]) * kilobyte, disk.f_bavail * disk.f_frsize, disk.f_favail};
}

std::uint64_t installed_memory() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

DiskCount::DiskCount(std::vector<std::string> folders, std::chrono::system_clock::time_point since) : since_(since) {
  std::vector<char*> roots(folders.size() + 1);
  std::ranges::transform(folders, roots.begin(), [](std::string& folder) { return folder.data(); });
  walk_.reset(fts_open(roots.data(), FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, nullptr));
}

bool DiskCount::advance(std::chrono::steady_clock::time_point until) {
  while (std::chrono::steady_clock::now() < until) {
    const FTSENT* entry = walk_ ? fts_read(walk_.get()) : nullptr;
    if (entry == nullptr) return true;
    if (entry->fts_info == FTS_DP || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR) continue;
    const timespec& time = entry->fts_statp->st_ctim;
    const auto changed = std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    if (changed > since_.time_since_epoch()) bytes_ += room_taken_by(*entry->fts_statp);
  }
  return false;
}

}  // namespace runner::sandbox
