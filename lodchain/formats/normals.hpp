#pragma once

#include "lodchain/model.hpp"

namespace lodchain {

// A normal of length 0 takes that of a face at its vertex.
void fill_missing_normals(Mesh& mesh);

// The same triangles with normals: smooth, across UV seams too, but for edges sharper than 45 degrees, where vertices
// are split. `origins` is always set.
Mesh with_normals(const Mesh& mesh);

}  // namespace lodchain
