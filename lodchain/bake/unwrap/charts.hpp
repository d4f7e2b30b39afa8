#pragma once

#include "lodchain/bake/unwrap/flatten.hpp"

namespace lodchain::uv {

// Divides a surface into flat charts that have little stretch and a shape that packs well. Each face starts as a chart,
// and the smallest chart is welded to a neighbour for as long as the result will do, so every stage is valid. `gutter`
// is the room that a seam will cost, in the units of `nominal_side`.
std::vector<Chart> grow_charts(const Surface& surface, double gutter);

}  // namespace lodchain::uv
