// What the worker and `confine` share.
#pragma once

namespace runner::sandbox {

// Without a PID namespace, the worker is started as `runner worker confined`, with the list of its children open as
// children_descriptor. It then does nothing until gate_descriptor closes, so that `confine` can trace it first.
inline constexpr const char* confined_word = "confined";
inline constexpr int children_descriptor = 4;
inline constexpr int gate_descriptor = 5;
inline constexpr const char* children_list = "/proc/thread-self/children";

// Kills and reaps everything below this process, which must be a subreaper whose children have sessions of their own.
// `children` is its open children_list.
void end_descendants(int children);

// If memory runs out all the same, the kernel ends a step before any of the owner's programs.
void be_first_to_go();

}  // namespace runner::sandbox
