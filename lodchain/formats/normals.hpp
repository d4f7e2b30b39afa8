#pragma once

#include <numbers>

#include "lodchain/model.hpp"

namespace lodchain {

// A normal of length 0 takes that of a face at its vertex.
void fill_missing_normals(Mesh& mesh);

// The same triangles with normals: smooth, across UV seams too, but for creases, where vertices are split. By
// default those are edges sharper than 45 degrees. `origins` is always set.
Mesh with_normals(const Mesh& mesh, float crease_cosine = 1 / std::numbers::sqrt2_v<float>);

}  // namespace lodchain
