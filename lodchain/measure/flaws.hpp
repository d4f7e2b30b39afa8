#pragma once

#include <span>

#include "lodchain/measure/picture.hpp"

namespace lodchain {

// The share of the covered pixels that are flawed, from one picture for each channel. A pixel is flawed as far as its
// colour, in either picture, is unlike all within one pixel of it in the other. So an edge that moves a little is no
// flaw, and a part that goes, turns over or changes colour is.
// If the second `is_blurred`, it need not have the first's finest detail.
double flawed_share(std::span<const FlatPicture> first, std::span<const FlatPicture> second, bool is_blurred = false);

}  // namespace lodchain
