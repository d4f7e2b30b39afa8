#pragma once

#include "lodchain/fbx_to_glb/blend_shapes.hpp"
#include "lodchain/fbx_to_glb/glb.hpp"
#include "lodchain/fbx_to_glb/skin.hpp"

namespace lodchain::fbx_to_glb {

// Writes the triangles of each slot, moved by `geometric`, with equal corners joined into one vertex.
// Returns glTF's primitives, without materials.
Json write_primitives(Glb& glb, const Geometry& geometry, const Transform& geometric, const BlendShapes& blend_shapes,
                      const Skin& skin);

}  // namespace lodchain::fbx_to_glb
