#pragma once

#include "lodchain/fit/guide.hpp"

namespace lodchain {

// Moves the vertices of a level that was cut from the guide's mesh, so that what is seen of the two lies closest. The
// last fit of a level also turns its normals, and lifts what covers something in the guide until it does so here.
void fit(Joined& level, const Guide& guide, bool is_last);

}  // namespace lodchain
