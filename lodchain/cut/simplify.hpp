#pragma once

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// The quick cut, by `contract` or meshoptimizer. It leaves what repair.hpp mends. `budget` is a share of the mesh's
// size.
void simplify(Joined& mesh, size_t triangles, double budget, const OutlineCount& outline = {});

}  // namespace lodchain
