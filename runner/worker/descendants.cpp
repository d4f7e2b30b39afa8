#include "runner/worker/descendants.hpp"

#include <cerrno>
#include <csignal>
#include <sstream>

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/os/descriptor.hpp"

namespace runner::worker {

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

}  // namespace runner::worker
