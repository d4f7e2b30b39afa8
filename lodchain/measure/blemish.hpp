// Finds a small feature that one photo has and the other lacks, such as an eye.
#pragma once

#include "lodchain/measure/photo.hpp"

namespace lodchain {

struct Blemish {
  double pixels = 0;
  size_t x = 0, y = 0;
};

// The largest patch of pixels whose unlit colour is unlike everything within `reach` of them in the other photo. What
// is no thicker than twice `trim` pixels does not count.
Blemish largest_blemish(const Photo& first, const Photo& second, size_t reach, size_t trim);

}  // namespace lodchain
