#include "runner/os/watcher.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <linux/magic.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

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

}  // namespace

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

}  // namespace runner::os
