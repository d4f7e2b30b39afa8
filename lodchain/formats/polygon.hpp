#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lodchain/geometry.hpp"

namespace lodchain {

// Splitting a concave face takes time quadratic in its corners.
constexpr size_t most_concave_corners = 20'000;

// Appends n - 2 triangles that cover the face of n `corners` (indices into `positions`), wound as it is: a fan from
// the first corner wherever that is right. Returns false for a concave face with too many corners.
bool triangulate(std::span<const uint32_t> corners, std::span<const Vec3> positions, std::vector<uint32_t>& indices);

}  // namespace lodchain
