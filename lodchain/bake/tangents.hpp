#pragma once

#include "lodchain/model.hpp"

namespace lodchain {

// For each vertex of a mesh with normals and UVs, the tangent that MikkTSpace gives, as glTF has it: the bitangent,
// `cross(normal, tangent) * w`, points up the image. A vertex must not join triangles whose UVs wind differently.
std::vector<Vec4> mikk_tangents(const Mesh& mesh, bool v_runs_down);

}  // namespace lodchain
