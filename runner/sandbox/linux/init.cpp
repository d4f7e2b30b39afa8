#include <array>
#include <csignal>
#include <sstream>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/keyctl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/os/posix.hpp"
#include "runner/sandbox/init.hpp"
#include "runner/sandbox/linux/processes.hpp"

namespace runner::sandbox {
namespace {

void lower(int resource, rlim_t most) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) return;
  limit = {std::min(limit.rlim_cur, most), std::min(limit.rlim_max, most)};
  setrlimit(resource, &limit);
}

// Whatever this descriptor lists gets killed.
bool holds_list_of_children() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(children_descriptor), ignored) ==
         "/proc" / std::filesystem::read_symlink("/proc/thread-self") / "children";
}

}  // namespace

// The kernel shields the first process of a PID namespace from the signals of the others, and kills them all when it
// ends. Where there is no such namespace, `confine` does the killing.
Init::Init(const std::vector<std::string>& arguments)
    : is_confined_(arguments == std::vector<std::string>{confined_word}) {
  const bool is_inside = is_confined_ ? holds_list_of_children() : getpid() == 1;
  if (!is_inside) throw Error("`runner worker` is started by runner itself, inside the sandbox");
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) os::throw_errno("adopt the steps' processes");
  if (is_confined_) {
    os::read_all(gate_descriptor);
  } else if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) {
    os::throw_errno("tie the worker to bubblewrap");
  }
  be_first_to_go();
  // Steps have our user id: this keeps them from our memory and descriptors.
  if (prctl(PR_SET_DUMPABLE, 0) != 0) os::throw_errno("shield the worker");
  // Leaves the owner's keyring behind. Where the call is refused, it is refused to steps too.
  syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr);
  std::thread([] {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) os::reap_orphans();
  }).detach();
}

void Init::set_backstops(std::uint64_t disk, int processes) {
  constexpr rlim_t spare_bytes = 1 << 20, spare_processes = 1024;
  if (disk != 0) lower(RLIMIT_FSIZE, disk + spare_bytes);
  // The kernel counts the user's other threads too.
  struct sysinfo machine{};
  if (processes != 0 && sysinfo(&machine) == 0) lower(RLIMIT_NPROC, spare_processes + machine.procs + processes);
}

void Init::kill_others() const {
  if (is_confined_) return end_descendants(children_descriptor);
  while (kill(-1, SIGKILL) == 0 && (waitpid(-1, nullptr, __WALL) > 0 || errno == EINTR)) {
  }
}

void forbid_network() {
  std::array<sock_filter, 4> filter{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{filter.size(), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    os::throw_errno("take the network from the step");
}

// Each death hands the next generation to us. A child's id is not reused before we reap it, so no stranger is hit.
void end_descendants(int children) {
  for (pid_t reaped = 0; reaped >= 0; sched_yield()) {
    lseek(children, 0, SEEK_SET);
    std::istringstream list(os::read_all(children));
    for (pid_t child = 0; list >> child;) {
      // A signal to a group also reaches what its members are forking at that moment.
      if (const pid_t group = getpgid(child); group > 1 && getsid(child) != getsid(0)) kill(-group, SIGKILL);
      // Where `confine` judges signals, none gets through after its end.
      if (kill(child, SIGKILL) != 0 && errno == ENOSYS) return;
    }
    do {
      reaped = waitpid(-1, nullptr, WNOHANG | __WALL);
    } while (reaped > 0);
  }
}

void be_first_to_go() {
  const os::Descriptor score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  if (score) os::write_all(score.get(), "1000");
}

}  // namespace runner::sandbox
