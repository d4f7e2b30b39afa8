#pragma once

#include <functional>
#include <string>

#include "lodchain/model.hpp"

namespace test {

// Two triangles for each cell of a grid over (u, v) from 0 to 1, which are also its UVs.
lodchain::Mesh grid_mesh(int columns, int rows, const std::function<lodchain::Vec3(float u, float v)>& position);

// Closed, lopsided, and of 2 * rings * rings triangles. Its vertices are doubled along two UV seams.
lodchain::Mesh torus(int rings);

// With UVs where the mesh has them. Indices count back from the end, so that texts can be put one after another.
std::string obj_text(const lodchain::Mesh& mesh);

}  // namespace test
