#pragma once

#include <cstdint>

// What the kernel enforces between two looks of the sandbox's warden. Child processes inherit both.
namespace runner::worker {

// Lies above the given limits, so that the warden sees a breach and can name it. 0 is no limit.
void set_backstops(std::uint64_t disk, int processes);

// If memory runs out all the same, the kernel ends a step before any of the owner's programs.
void be_first_to_go();

}  // namespace runner::worker
