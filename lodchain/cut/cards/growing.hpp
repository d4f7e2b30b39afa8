#pragma once

#include "lodchain/cut/cards/pieces.hpp"

namespace lodchain {

// Enlarges each card of a crowd to its area in `areas`, as far as the crowd's outline allows. Blades and strips only
// get wider, so that their roots and tips stay. Nothing changes but positions.
void grow_cards(Joined& mesh, std::span<const SmallPiece> crowd, std::span<const double> areas);

}  // namespace lodchain
