#pragma once

#include "lodchain/model.hpp"

namespace lodchain {

// A new surface round any triangles at all: watertight, manifold and facing outwards, with positions and indices alone.
// It has only what can be reached from outside, through gaps wider than three to five cells, and lies as close to that
// as it can. The longest side of the triangles' box has `cells` cells, or fewer where they would take too much time or
// memory. Empty if no triangle has area.
Mesh wrap(std::span<const Vec3> positions, std::span<const uint32_t> indices, size_t cells);

}  // namespace lodchain
