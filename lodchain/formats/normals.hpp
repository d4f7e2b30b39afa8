#pragma once

#include "lodchain/model.hpp"

namespace lodchain {

// The same triangles with normals: smooth, across UV seams too, but for edges sharper than 45 degrees, where vertices
// are split. `origins` is always set.
Mesh with_normals(const Mesh& mesh);

}  // namespace lodchain
