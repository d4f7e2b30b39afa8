// Which processes a step may reach, and ending them all with this one.
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <seccomp.h>

#include "runner/sandbox/linux/confine/confine.hpp"

namespace runner::confine {
namespace {

constexpr auto known_calls = std::to_array<ProcessCall>({
    {SCMP_SYS(kill), 0, true},
    {SCMP_SYS(tkill), 0, true},
    {SCMP_SYS(tgkill), 0, true},
    {SCMP_SYS(rt_sigqueueinfo), 0, true},
    {SCMP_SYS(rt_tgsigqueueinfo), 0, true},
    {SCMP_SYS(prlimit64), 0, false},
    {SCMP_SYS(sched_setaffinity), 0, false},
    {SCMP_SYS(sched_setattr), 0, false},
    {SCMP_SYS(sched_setparam), 0, false},
    {SCMP_SYS(sched_setscheduler), 0, false},
    {SCMP_SYS(setpriority), 1, false},
    {SCMP_SYS(ioprio_set), 1, false},
});

// Zero for a process that is gone.
pid_t parent_of(pid_t process) {
  std::string status;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status, '\0');
  char state = 0;
  pid_t parent = 0;
  std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent;
  return parent;
}

bool is_descendant(pid_t process) {
  while (process > 1) {
    process = parent_of(process);
    if (process == getpid()) return true;
  }
  return false;
}

// Our descendants share no session with other processes, so one member speaks for a group.
bool is_group_inside(pid_t group) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    pid_t process = 0;
    std::istringstream(entry.path().filename()) >> process;
    if (process > 0 && getpgid(process) == group) return is_descendant(process);
  }
  return false;
}

}  // namespace

std::span<const ProcessCall> process_calls() {
  return known_calls;
}

bool stays_inside(const ProcessCall& call, const seccomp_data& asked) {
  if (call.number == SCMP_SYS(setpriority) && asked.args[0] != PRIO_PROCESS) return false;
  if (call.number == SCMP_SYS(ioprio_set) && asked.args[0] != io_priority_of_process) return false;
  const auto target = static_cast<pid_t>(asked.args[call.target]);
  if (target >= 0) return target == 0 || is_descendant(target);
  return call.number == SCMP_SYS(kill) && target != -1 && is_group_inside(static_cast<pid_t>(-asked.args[0]));
}

void trace(pid_t process) {
  constexpr long options = PTRACE_O_EXITKILL | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
  ptrace(PTRACE_SEIZE, process, nullptr, options);
}

// ptrace(2) describes the kinds of stop.
bool resume(pid_t process, int wait_status) {
  const int event = wait_status >> 16;
  const long signal = WSTOPSIG(wait_status);
  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    ptrace(PTRACE_LISTEN, process, nullptr, nullptr);
    return false;
  }
  return ptrace(PTRACE_CONT, process, nullptr, event == 0 ? signal : 0L) == 0;
}

}  // namespace runner::confine
