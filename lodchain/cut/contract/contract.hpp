#pragma once

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// `simplify` for a mesh without bones or morphs. Unlike meshoptimizer it ranks each edge by where its ends would best
// meet, and can favour the outline; that leaves a fifth less error. `outline` may be empty.
void contract(Joined& mesh, size_t triangles, double budget, const OutlineCount& outline);

}  // namespace lodchain
