#pragma once

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// A number for each vertex, equal among those that triangles connect without crossing a UV seam or leaving a part.
std::vector<uint32_t> find_islands(const Joined& mesh);

// A cut across seams leaves triangles with corners from several islands, which would smear all of the texture between
// them over the triangle. Gives each such triangle to one island. Positions stay, so no crack opens.
void keep_triangles_on_one_island(Joined& mesh, std::vector<uint32_t> islands);

}  // namespace lodchain
