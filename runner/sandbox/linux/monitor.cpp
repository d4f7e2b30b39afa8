// Measures what steps use, from outside their sandbox. Sizes are in bytes. What ends while it is measured counts as 0.
#include <algorithm>
#include <atomic>
#include <climits>
#include <fstream>

#include <fts.h>
#include <linux/kcmp.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runner/sandbox/linux/linux.hpp"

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

struct Processes {
  std::vector<pid_t> ids;
  int threads = 0;
  std::uint64_t memory = 0;  // Resident or swapped, without mapped files. A shared page counts for each of its users.
};

struct Room {
  std::uint64_t memory = 0;
  std::uint64_t disk = 0;
  std::uint64_t files = 0;  // 0 where the file system has no fixed number.
};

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

// `root` and all below it. Stops counting once there are more than `most_threads`.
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

// Counts a shared page once, which takes the kernel far longer.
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

// The open files that no folder lists.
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

// What the machine has left, with the disk that holds `folder`.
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

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Looks take about a twentieth of one core at most, unless the steps have very many processes.
constexpr Clock::duration shortest_pause = 50ms, longest_pause = 250ms, time_for_disk = 5ms;
constexpr int pause_per_look = 20;

constexpr std::uint64_t megabyte = 1 << 20, gigabyte = 1 << 30;
constexpr Room machine_reserve{.memory = 512 * megabyte, .disk = gigabyte, .files = 10'000};
// `bwrap` or `confine`, and the worker's three threads.
constexpr int own_processes = 4;

std::string size_in_words(std::uint64_t bytes) {
  const bool is_large = bytes >= gigabyte;
  const std::uint64_t tenths = bytes * 10 / (is_large ? gigabyte : megabyte);
  return fmt::format("{:g} {}", static_cast<double>(tenths) / 10, is_large ? "GB" : "MB");
}

Breach past(Breach::Kind kind, std::string_view limit, std::string_view option) {
  return {kind, fmt::format("went past this machine's limit of {} (use less, or start runner with a higher {})", limit,
                            option)};
}

class PollingMonitor : public Monitor {
 public:
  PollingMonitor(const Request& request, pid_t sandbox, std::function<void(const Breach&)> on_breach)
      : request_(request), sandbox_(sandbox), on_breach_(std::move(on_breach)) {}

  void resume() override { has_reported_ = false; }
  void excuse(std::uint64_t bytes) override { excused_ += bytes; }

  std::optional<Breach> finish(bool steps_failed) override {
    thread_ = {};
    // A walk would slow every run, so it needs a reason.
    const bool disk_shrank = room_at(request_.workspace).disk + request_.limits.disk / 2 < room_at_start_.disk;
    if (!steps_failed && !disk_shrank) return std::nullopt;
    disk_.reset();
    return look_at_disk({}, Clock::time_point::max());
  }

 private:
  void watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    for (auto pause = shortest_pause; !stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });) {
      const auto before = Clock::now();
      if (const auto breach = has_reported_ ? std::nullopt : look()) {
        has_reported_ = true;
        on_breach_(*breach);
      }
      pause = std::clamp((Clock::now() - before) * pause_per_look, shortest_pause, longest_pause);
    }
  }

  std::optional<Breach> look() {
    const int most_threads = std::min(request_.limits.processes, INT_MAX - own_processes) + own_processes;
    const Processes processes = processes_from(sandbox_, most_threads);
    if (processes.threads > most_threads) {
      return past(Breach::Kind::processes, fmt::format("{} processes and threads", request_.limits.processes),
                  "--max-processes");
    }
    if (processes.memory > most_memory_ && exact_memory_of(processes.ids) > most_memory_) {
      return past(Breach::Kind::memory, size_in_words(most_memory_) + " of memory", "--max-memory");
    }
    if (auto breach = look_at_disk(processes.ids, Clock::now() + time_for_disk)) return breach;
    return look_at_machine(processes.memory);
  }

  std::optional<Breach> look_at_disk(std::span<const pid_t> processes, Clock::time_point until) {
    if (!disk_) disk_.emplace(std::vector<std::string>{request_.workspace, request_.scratch}, start_);
    const bool is_complete = disk_->advance(until);
    const std::uint64_t used = disk_->bytes() + (is_complete ? nameless_files_of(processes) : 0);
    if (is_complete) disk_.reset();
    if (used <= request_.limits.disk + excused_) return std::nullopt;
    return past(Breach::Kind::disk, size_in_words(request_.limits.disk) + " of disk space", "--max-disk");
  }

  // This also catches what the counts cannot see, and several runs that each keep to their limits.
  std::optional<Breach> look_at_machine(std::uint64_t own_memory) const {
    const Room room = room_at(request_.workspace);
    // A machine that was short from the start can still run small steps.
    const auto is_short = [&](std::uint64_t Room::* part) {
      return room.*part < std::min(machine_reserve.*part, room_at_start_.*part / 2);
    };
    // Stopping a small run would not help a machine whose memory another program took.
    if (is_short(&Room::memory) && own_memory > machine_reserve.memory) {
      return Breach{Breach::Kind::memory, fmt::format("left only {} of this machine's memory (use less, or free some)",
                                                      size_in_words(room.memory))};
    }
    if (!is_short(&Room::disk) && !is_short(&Room::files)) return std::nullopt;
    return Breach{
        Breach::Kind::machines_disk,
        fmt::format("left only {} on this machine's disk (write less, or free some space)",
                    is_short(&Room::disk) ? size_in_words(room.disk) : fmt::format("room for {} files", room.files))};
  }

  const Request& request_;
  pid_t sandbox_;
  std::function<void(const Breach&)> on_breach_;
  std::uint64_t most_memory_ = request_.limits.memory != 0 ? request_.limits.memory : installed_memory() / 4 * 3;
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  Room room_at_start_ = room_at(request_.workspace);
  std::optional<DiskCount> disk_;  // The count that is under way.
  std::atomic<std::uint64_t> excused_ = 0;
  std::atomic<bool> has_reported_ = false;
  std::jthread thread_{[this](const std::stop_token& stop) { watch(stop); }};
};

}  // namespace

std::unique_ptr<Monitor> start_monitor(const Request& request, int process,
                                       std::function<void(const Breach&)> on_breach) {
  return std::make_unique<PollingMonitor>(request, process, std::move(on_breach));
}

}  // namespace runner::sandbox
