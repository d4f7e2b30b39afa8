#pragma once

#include <cstddef>

namespace lodchain {

// Kernels use at most this many lanes, and their arrays are padded to a multiple of it.
constexpr size_t most_lanes = 16;

}  // namespace lodchain
