#pragma once

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// Turns square cards that show no texture into triangles of the same area, until `cards` has at most `triangles`.
// That changes half as much as removing one.
void halve_plain_quads(Joined& cards, size_t triangles);

// Removes whole pieces of `cards` until it has at most `triangles`. Each leaves its area to a neighbour of its part
// that is within `reach`, and stays if it has none. All areas also grow by `gain`.
void thin_cards(Joined& cards, size_t triangles, double reach, double gain);

}  // namespace lodchain
