#pragma once

#include <functional>

#include "fbx_to_glb/glb.hpp"
#include "fbx_to_glb/skin.hpp"

namespace fbx_to_glb {

bool has_faces(const aiMesh& mesh);

// Writes the triangles of a mesh that has faces, moved by `geometric`, with equal corners joined into one vertex.
// Returns glTF's primitive, without a material.
Json write_primitive(Glb& glb, const aiMesh& mesh, const aiMatrix4x4& geometric, const Skin& skin,
                     const std::function<uint16_t()>& still_joint);

}  // namespace fbx_to_glb
