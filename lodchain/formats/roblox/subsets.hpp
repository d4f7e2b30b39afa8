// Bone weights as a .mesh file stores them.
#pragma once

#include "lodchain/formats/roblox/file.hpp"

namespace lodchain::roblox {

// A vertex's bones, strongest first. The weights add up to 255, and an unused slot is 0 in both lists.
struct Weights {
  std::array<uint16_t, 4> bones{};
  Bytes4 shares{};
};

// `shares` need not add up to 1, and a bone may be named twice.
Weights weights_of(std::array<uint32_t, 4> bones, Vec4 shares);

// Sorts the faces into subsets of at most 26 bones, each with vertices of its own, and fills in the skin records.
// `weights` has an entry for each vertex.
void build_subsets(File& file, const std::vector<Weights>& weights);

}  // namespace lodchain::roblox
