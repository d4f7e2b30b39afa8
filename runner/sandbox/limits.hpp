#pragma once

#include <cstdint>

namespace runner::sandbox {

// What the steps of one run may use at once. The machine's owner sets them; an action cannot.
struct Limits {
  std::uint64_t memory = 0;                      // In bytes. 0: three quarters of the machine's.
  std::uint64_t disk = std::uint64_t{64} << 30;  // In bytes, beyond the files that the steps were given.
  int processes = 8192;                          // Each thread counts.
};

}  // namespace runner::sandbox
