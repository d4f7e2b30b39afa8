// confine [--network] [--read PATH | --write PATH]... -- PROGRAM [ARGUMENT]...
// The sandbox that needs no namespaces. It starts the worker under Landlock and seccomp, stays outside them to answer
// the filter's questions, and ends every process below it when the worker ends or the machine hangs up. Should
// it be killed itself, the kernel ends them.
#include <array>
#include <csignal>
#include <cstdio>

#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/error.hpp"
#include "runner/os/posix.hpp"
#include "runner/sandbox/linux/confine/confine.hpp"
#include "runner/sandbox/linux/processes.hpp"

namespace runner::confine {
namespace {

constexpr int listener_descriptor = sandbox::gate_descriptor + 1;

// Leaves `words` at the program.
Rules parse(char**& words) {
  Rules rules;
  for (++words; *words != nullptr && words[1] != nullptr; ++words) {
    const std::string_view word = *words;
    if (word == "--") {
      ++words;
      return rules;
    }
    if (word == "--network") rules.network = true;
    if (word == "--read") rules.readable.emplace_back(*++words);
    if (word == "--write") rules.writable.emplace_back(*++words);
  }
  throw Error("`confine` is started by runner itself");
}

// For us too: what we do in a step's stead must need no more rights than the step has.
void give_up_privileges() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || syscall(SYS_capset, &header, none.data()) != 0) {
    os::throw_errno("give up privileges");
  }
}

os::Descriptor open_children() {
  os::Descriptor children(open(sandbox::children_list, O_RDONLY | O_CLOEXEC));
  if (!children) os::throw_errno(std::string("open ") + sandbox::children_list);
  if (std::filesystem::read_symlink("/proc/self") != std::to_string(getpid())) {
    throw Error("/proc describes another PID namespace");
  }
  return children;
}

[[noreturn]] void become(char** program, const Rules& rules) try {
  const int abi = landlock_abi();
  setsid();
  dup2(open_children().get(), sandbox::children_descriptor);
  sandbox::be_first_to_go();
  apply_landlock(rules, abi);
  dup3(apply_filter(rules.network, !landlock_holds_signals(abi)), listener_descriptor, O_CLOEXEC);
  std::array<char*, 1> no_variables{};
  execve(program[0], program, no_variables.data());
  os::throw_errno(std::string("start ") + program[0]);
} catch (const std::exception& failure) {
  // Unwinding any further would close the parent's descriptors.
  std::fprintf(stderr, "%s\n", failure.what());
  _exit(1);
}

// The child shares our descriptors up to its exec, for which we wait. That is how listener_descriptor gets here.
pid_t start(char** program, const Rules& rules) {
  const os::Pipe gate = os::make_pipe();
  dup2(gate.reader.get(), sandbox::gate_descriptor);
  const auto child = static_cast<pid_t>(syscall(SYS_clone, CLONE_FILES | CLONE_VFORK | SIGCHLD, 0, 0, 0, 0));
  if (child < 0) os::throw_errno("start the worker");
  if (child == 0) become(program, rules);
  trace(child);
  return child;
}

void answer(const Rules& rules) {
  seccomp_notif asked{};
  if (ioctl(listener_descriptor, SECCOMP_IOCTL_NOTIF_RECV, &asked) != 0) return;
  seccomp_notif_resp reply{.id = asked.id, .error = -EPERM};
  for (const AttributeCall& call : attribute_calls()) {
    if (call.number == asked.data.nr) reply.error = -change_attribute(call, asked, rules);
  }
  for (const ProcessCall& call : process_calls()) {
    if (call.number != asked.data.nr) continue;
    const bool is_allowed = stays_inside(call, asked.data);
    reply.error = is_allowed ? 0 : -ESRCH;
    reply.flags = is_allowed ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0;
  }
  ioctl(listener_descriptor, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

int exit_status_of(int status) {
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + (WIFSTOPPED(status) ? WSTOPSIG(status) : WTERMSIG(status));
}

// Returns our exit status. A worker that a step has paused counts as ended.
int serve(pid_t child, int signals, const Rules& rules) {
  for (pid_t changed = 0;;) {
    std::array<pollfd, 3> events{{{STDIN_FILENO, 0, 0}, {signals, POLLIN, 0}, {listener_descriptor, POLLIN, 0}}};
    // One SIGCHLD can stand for many changes.
    poll(events.data(), events.size(), changed > 0 ? 0 : -1);
    if (events[0].revents != 0) return 1;
    if ((events[2].revents & POLLIN) != 0) answer(rules);
    if (signalfd_siginfo taken{}; read(signals, &taken, sizeof taken) > 0 && taken.ssi_signo != SIGCHLD) {
      return 128 + static_cast<int>(taken.ssi_signo);
    }
    int status = 0;
    changed = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL);
    const bool goes_on = changed > 0 && WIFSTOPPED(status) && resume(changed, status);
    if (changed == child && !goes_on) return exit_status_of(status);
  }
}

int confine(char** words) {
  const Rules rules = parse(words);
  for (const int reserved : {sandbox::children_descriptor, sandbox::gate_descriptor, listener_descriptor}) {
    dup2(STDIN_FILENO, reserved);
  }
  give_up_privileges();
  const auto children = open_children();
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) os::throw_errno("adopt the steps' processes");
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  const os::Descriptor signals(signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals) os::throw_errno("watch the worker");

  const int status = serve(start(words, rules), signals.get(), rules);
  sandbox::end_descendants(children.get());
  return status;
}

}  // namespace
}  // namespace runner::confine

int main(int, char** argv) try { return runner::confine::confine(argv); } catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
