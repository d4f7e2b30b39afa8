#pragma once

#include <span>

#include <linux/seccomp.h>

namespace runner::confine {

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

}  // namespace runner::confine
