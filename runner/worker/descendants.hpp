#pragma once

namespace runner::worker {

// The file that lists a thread's children.
inline constexpr const char* children_list = "/proc/thread-self/children";

// Kills and reaps everything below this process, which must be a subreaper whose children have sessions of their own.
// `children` is its open children_list.
void end_descendants(int children);

}  // namespace runner::worker
