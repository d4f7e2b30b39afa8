#pragma once

#include <span>

#include "lodchain/measure/picture.hpp"

namespace lodchain {

// Mean structural similarity over windows of 8 by 8 pixels, 4 apart. 1 is identical.
struct Similarity {
  double everywhere;
  double where_covered;  // Leaves out the windows that are background in both pictures.
};

// Takes one picture for each channel, up to three. A window counts with its worst, so that a change of hue shows.
Similarity ssim(std::span<const Picture> first, std::span<const Picture> second);

}  // namespace lodchain
