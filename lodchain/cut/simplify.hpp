#pragma once

#include "lodchain/cut/contract/contract.hpp"

namespace lodchain {

// The quick cut, which leaves what repair.hpp mends. `budget` is a share of the mesh's size.
void simplify(Joined& mesh, size_t triangles, double budget, const OutlineCount& outline = {});

}  // namespace lodchain
