#include "runner/worker/backstops.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "runner/os/descriptor.hpp"

namespace runner::worker {
namespace {

void lower(int resource, rlim_t most) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) return;
  limit = {std::min(limit.rlim_cur, most), std::min(limit.rlim_max, most)};
  setrlimit(resource, &limit);
}

}  // namespace

void set_backstops(std::uint64_t disk, int processes) {
  constexpr rlim_t spare_bytes = 1 << 20, spare_processes = 1024;
  if (disk != 0) lower(RLIMIT_FSIZE, disk + spare_bytes);
  // The kernel counts the user's other threads too.
  struct sysinfo machine{};
  if (processes != 0 && sysinfo(&machine) == 0) lower(RLIMIT_NPROC, spare_processes + machine.procs + processes);
}

void be_first_to_go() {
  const os::Descriptor score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  if (score) os::write_all(score.get(), "1000");
}

}  // namespace runner::worker
