#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lodchain {

using Rgba = std::array<uint8_t, 4>;

// Row by row from the top, in sRGB.
struct Bitmap {
  size_t width = 0, height = 0;
  std::vector<Rgba> pixels;
};

}  // namespace lodchain
