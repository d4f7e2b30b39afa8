#pragma once

#include "lodchain/measure/picture.hpp"

namespace lodchain {

// Mean structural similarity over windows of 8 by 8 pixels, 4 apart. 1 is identical.
struct Similarity {
  double everywhere;
  double where_covered;  // Leaves out the windows that are background in both pictures.
};

Similarity ssim(const Picture& first, const Picture& second);

}  // namespace lodchain
