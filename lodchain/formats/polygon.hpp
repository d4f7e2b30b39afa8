#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lodchain/geometry.hpp"

namespace lodchain {

// Appends n - 2 triangles that cover the face of n `corners` (indices into `positions`), wound as it is: a fan from
// the first corner wherever that is right. Returns false for a concave face with too many corners.
bool triangulate(std::span<const uint32_t> corners, std::span<const Vec3> positions, std::vector<uint32_t>& indices);

// What to tell the user then.
std::string too_many_corners(size_t corners);

}  // namespace lodchain
