// The parts of `confine`, a program that stands in for bubblewrap where namespaces are forbidden.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include <linux/seccomp.h>
#include <sys/types.h>

// Without a PID namespace, tracing is the one way to have the kernel end a whole tree of processes with this one.

namespace runner::confine {

// What steps may reach. Paths are free of links, and a folder comes with all that it holds.
struct Rules {
  std::vector<std::filesystem::path> readable;
  std::vector<std::filesystem::path> writable;
  bool network = false;
};

// The version of the kernel's Landlock interface. Throws Error where it is missing or too old.
int landlock_abi();

inline bool landlock_holds_signals(int abi) {
  return abi >= 6;
}

// Binds this process and all that it starts. Throws Error.
void apply_landlock(const Rules& rules, int abi);

// Closes what Landlock leaves open, for this process and all that it starts. Returns the descriptor on which the kernel
// asks about the calls that need a judgement. Throws Error.
int apply_filter(bool network, bool judge_signals);

// A system call that changes a file in a way that Landlock does not see, and the places of its arguments.
struct AttributeCall {
  enum class Change { mode, owner, size, seconds, microseconds, nanoseconds };  // The last three set times.
  int number;
  Change change;
  bool has_descriptor;  // As its first argument. The path, and then the new value, follow.
  bool has_path;
  std::optional<int> flags;
  bool follows_links = true;
};
std::span<const AttributeCall> attribute_calls();

// Makes the call in the caller's stead if the file is in a writable folder, since a path that was only checked could
// change before its use. Returns an errno, or zero.
int change_attribute(const AttributeCall& call, const seccomp_notif& asked, const Rules& rules);

inline constexpr int io_priority_of_process = 1;  // IOPRIO_WHO_PROCESS, whose header is not valid C++.

// A system call that acts on the process that its argument number `target` names.
struct ProcessCall {
  int number;
  unsigned target;
  bool is_signal;
};
std::span<const ProcessCall> process_calls();

// Whether the call aims at nothing but descendants of this process.
bool stays_inside(const ProcessCall& call, const seccomp_data& asked);

// Without a PID namespace, tracing is the one way to have the kernel end a whole tree of processes with this one.
// This takes in all that `process` starts from now on. Does nothing where the system forbids tracing.
void trace(pid_t process);

// Lets a process go on from a stop that tracing caused. False if a signal has paused it, as it would an untraced one.
bool resume(pid_t process, int wait_status);

}  // namespace runner::confine
