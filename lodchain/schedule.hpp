#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace lodchain {

// Calls `work` with each index of `sizes`, on all cores. The largest go first, so that small ones fill the end. Those
// under way have `most_at_once` between them, or are one alone; a core that gets none helps inside the others.
void largest_first(std::span<const uintmax_t> sizes, uintmax_t most_at_once, const std::function<void(size_t)>& work);

}  // namespace lodchain
