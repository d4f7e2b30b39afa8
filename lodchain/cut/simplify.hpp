#pragma once

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// One call of meshoptimizer's simplifier, which leaves what repair.hpp mends. `budget` is a share of the mesh's size.
void simplify(Joined& mesh, size_t triangles, double budget);

}  // namespace lodchain
