#pragma once

#include "lodchain/cut/contract/contract.hpp"

namespace lodchain {

// Cuts to about `triangles`, moving vertices and their attributes to fit. Returns more where that would move the
// surface by over `budget` (a share of the mesh's size) or the topology forbids it. Every part keeps a triangle.
Joined cut(const Joined& mesh, size_t triangles, double budget, const OutlineCount& outline = {});

// The same, but returns at most `cap` triangles whatever that costs, unless locked vertices need more.
Joined cut_to_cap(const Joined& mesh, size_t cap, double budget, const OutlineCount& outline = {});

}  // namespace lodchain
