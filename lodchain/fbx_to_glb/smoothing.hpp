// Normals for a mesh that has only smoothing groups, or hard and soft edges.
#pragma once

#include <optional>
#include <span>

#include "lodchain/fbx_to_glb/geometry.hpp"

namespace lodchain::fbx_to_glb {

// Absent if the mesh's smoothing does not fit its faces. `face_of` is for each corner.
std::optional<Layer> normals_from_smoothing(const Object& mesh, const Geometry& geometry,
                                            std::span<const uint32_t> face_of);

}  // namespace lodchain::fbx_to_glb
