// Foliage: crowds of small, thin, loose pieces, such as leaves, blades of grass and strips of hair. Where collapsing
// their edges would leave slivers, some go whole and the others grow to keep the cover (Cook, Halstead, Planck and Ryu,
// "Stochastic simplification of aggregate detail", 2007).
#pragma once

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// Cuts by edges alone, with the arguments of `cut`.
using EdgeCutter = std::function<Joined(const Joined& mesh, size_t triangles, double budget)>;

// What `cut_edges` makes of `mesh`, unless that costs its foliage cover. With `must_fit`, cards go whatever the budget.
Joined cut_keeping_cover(const Joined& mesh, size_t triangles, double budget, bool must_fit,
                         const EdgeCutter& cut_edges);

}  // namespace lodchain
