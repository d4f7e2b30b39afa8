#pragma once

#include "lodchain/cut/collapse/step.hpp"

namespace lodchain {

// Collapses the cheapest edge again and again until at most `triangles` are left, or none is within the budget and
// the rules. Slower than meshoptimizer, but any number of islands, parts and borders may meet at a vertex that moves.
void collapse(Joined& mesh, size_t triangles, double budget, Rules rules);

}  // namespace lodchain
