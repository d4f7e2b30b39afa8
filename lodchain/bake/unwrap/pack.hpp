#pragma once

#include "lodchain/bake/unwrap/flatten.hpp"

namespace lodchain::uv {

// The room between two charts where there is enough, as a share of the image's side.
double usual_gutter(size_t side);

// Turns, scales and moves the charts' points into the unit square, as large as they will go. Each chart has a gutter
// and covers a texel's centre in an image of `side` by `side`, unless there are too many for that.
void pack(std::span<Chart> charts, size_t side);

}  // namespace lodchain::uv
