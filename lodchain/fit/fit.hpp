#pragma once

#include "lodchain/fit/guide.hpp"

namespace lodchain {

// Moves the vertices and normals of a level that was cut from the guide's mesh, so that what is seen of the two lies
// closest, and so that what covers something there also covers it here.
void fit(Joined& level, const Guide& guide);

}  // namespace lodchain
