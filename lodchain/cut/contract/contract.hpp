#pragma once

#include <functional>

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// In how many views a point of the model's space lies on the outline.
using OutlineCount = std::function<int(Vec3 point)>;

// `simplify` for a mesh without bones or morphs. Unlike meshoptimizer it ranks each edge by where its ends would best
// meet, and can favour the outline; that leaves a fifth less error. `outline` may be empty.
void contract(Joined& mesh, size_t triangles, double budget, const OutlineCount& outline);

}  // namespace lodchain
