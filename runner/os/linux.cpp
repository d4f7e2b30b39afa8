// What POSIX does not cover.
#include <algorithm>
#include <array>
#include <csignal>

#include <fcntl.h>
#include <linux/magic.h>
#include <malloc.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "runner/os/posix.hpp"

namespace runner::os {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// Another computer's writes to these raise no events here.
bool is_on_network_drive(const fs::path& folder) {
  constexpr std::array<unsigned long, 8> shared_kinds{NFS_SUPER_MAGIC,  SMB_SUPER_MAGIC,  SMB2_SUPER_MAGIC,
                                                      CIFS_SUPER_MAGIC, FUSE_SUPER_MAGIC, V9FS_MAGIC,
                                                      CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC};
  struct statfs facts{};
  return statfs(folder.c_str(), &facts) != 0 ||
         std::ranges::count(shared_kinds, static_cast<unsigned long>(facts.f_type)) != 0;
}

std::filesystem::path prefix() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return folder.filename() == "bin" ? folder.parent_path() : folder.parent_path().parent_path();
}

}  // namespace

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor memory_file(std::string_view bytes) {
  Descriptor file(memfd_create("runner", MFD_CLOEXEC));
  if (!file || !write_all(file.get(), bytes) || lseek(file.get(), 0, SEEK_SET) != 0) {
    throw_errno("make a file in memory");
  }
  return file;
}

bool settle_stamps(const fs::path& folder) {
  // On tmpfs, a write through a mapping can leave a file's times as they were. Network disks cache them.
  constexpr long zfs = 0x2FC12FC1;
  constexpr auto reliable = std::to_array<long>(
      {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, zfs});
  if (struct statfs disk{}; statfs(folder.c_str(), &disk) != 0 || std::ranges::count(reliable, disk.f_type) == 0)
    return false;
  // A change within the same tick of the disk's clock would not show.
  const auto stamp_now = [&] {
    return utimensat(AT_FDCWD, folder.c_str(), nullptr, 0) == 0 ? status_of(folder).stamp : "";
  };
  const std::string first = stamp_now();
  for (int look = 0; look < 50; ++look) {
    if (stamp_now() != first) return true;
    std::this_thread::sleep_for(std::chrono::microseconds(250));
  }
  return false;
}

Watcher::Watcher()
    : changes_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)), wakes_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

bool Watcher::watch(const fs::path& folder, Depth depth) {
  constexpr auto watched_events = IN_CREATE | IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE | IN_DELETE_SELF | IN_MOVE_SELF;
  bool reliable =
      inotify_add_watch(changes_.get(), folder.c_str(), watched_events) >= 0 && !is_on_network_drive(folder);
  if (depth == Depth::folder) return reliable;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    if (std::error_code gone; entry->is_directory(gone)) reliable = watch(entry->path(), depth) && reliable;
  }
  return reliable;
}

bool Watcher::read_changes() const {
  bool changed = false;
  alignas(inotify_event) std::array<char, 16384> buffer{};
  for (ssize_t size = 0; (size = read(changes_.get(), buffer.data(), buffer.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(&buffer[at]);
      changed = changed || event->len == 0 || !std::string_view(event->name).ends_with(".lock");
      at += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
    }
  }
  return changed;
}

bool Watcher::wait(std::optional<std::chrono::milliseconds> time_limit) {
  const auto end = Clock::now() + time_limit.value_or(std::chrono::milliseconds(0));
  for (;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now()).count();
    std::array<pollfd, 2> sources{{{changes_.get(), POLLIN, 0}, {wakes_.get(), POLLIN, 0}}};
    const int ready = poll(sources.data(), sources.size(), time_limit ? static_cast<int>(std::max<long>(left, 0)) : -1);
    eventfd_t count = 0;
    const bool woken = eventfd_read(wakes_.get(), &count) == 0;
    if (read_changes()) return true;
    if (woken || ready == 0) return false;
  }
}

void Watcher::wake() const {
  eventfd_write(wakes_.get(), 1);
}

void limit_self(std::chrono::seconds processor_time, std::uint64_t memory) {
  const auto seconds = static_cast<rlim_t>(processor_time.count());
  const rlimit no_core{0, 0}, time{seconds, seconds + 1}, space{memory, memory};
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CORE, &no_core);
  setrlimit(RLIMIT_CPU, &time);
  if (memory != 0) setrlimit(RLIMIT_AS, &space);
}

// Freed memory is kept, and the heap's first stretch asks for huge pages.
void prepare_heap([[maybe_unused]] bool is_shared_by_threads) {
#ifdef __GLIBC__
  constexpr int heap_stretch = 64 << 20;
  if (is_shared_by_threads) mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * heap_stretch);
  mallopt(M_TOP_PAD, heap_stretch);
  // One block makes the heap grow, and another fills it up to the first huge page. Neither is touched or freed.
  constexpr size_t block_bytes = 256 << 10, huge_page = 2 << 20;
  static char* volatile const block = static_cast<char*>(std::malloc(block_bytes));
  const size_t gap = huge_page - (reinterpret_cast<uintptr_t>(block) + block_bytes) % huge_page;
  madvise(block + block_bytes + gap, heap_stretch - gap, MADV_HUGEPAGE);
  [[maybe_unused]] static void* volatile const filler = std::malloc(gap);
#endif
}

int current_processor() {
  return sched_getcpu();
}

void leave_processor(int processor) {
  cpu_set_t allowed;
  if (sched_getcpu() != processor || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(processor, &others);
  sched_setaffinity(0, sizeof others, &others);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

int processor_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

std::filesystem::path runner_program() {
  return prefix() / "bin/runner";
}

std::filesystem::path private_folder() {
  return prefix() / "lib/runner";
}

}  // namespace runner::os
