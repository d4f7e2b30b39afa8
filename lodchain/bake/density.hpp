#pragma once

#include "lodchain/bake/transfer.hpp"
#include "lodchain/fit/exposure.hpp"

namespace lodchain {

// For each face, how many texels it should get along a unit of length beside the others, in maps of `side` by `side`:
// more where it is seen more, and where the source changes faster.
std::vector<float> texel_densities(const Transfer& transfer, std::span<const Exposure> exposures, size_t side);

}  // namespace lodchain
