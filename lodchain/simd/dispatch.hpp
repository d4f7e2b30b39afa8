// Chooses among the copies that Highway compiles of each kernel. Its own choice needs libhwy, which adds 4 ms to every
// start to calibrate a timer: half of a small mesh's whole chain.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

namespace lodchain {

// Kernels use at most this many lanes, and their arrays are padded to a multiple of it.
constexpr size_t most_lanes = 16;

// Each includes those before it.
enum InstructionSet { baseline, sse4, avx2, avx512 };

// The best that this processor has. Tests lower it, to see that the results are the same.
extern std::atomic<InstructionSet> instruction_set;

// A copy that was not compiled is null.
template <typename Kernel>
Kernel* best_kernel(Kernel* for_baseline, const std::array<Kernel*, 3>& for_others) {
  for (size_t set = instruction_set.load(std::memory_order_relaxed); set > baseline; --set) {
    if (for_others[set - 1] != nullptr) return for_others[set - 1];
  }
  return for_baseline;
}

}  // namespace lodchain

#define LODCHAIN_DISPATCH(kernel) \
  best_kernel(&HWY_STATIC_DISPATCH(kernel), {HWY_CHOOSE_SSE4(kernel), HWY_CHOOSE_AVX2(kernel), HWY_CHOOSE_AVX3(kernel)})
