#pragma once

#include "lodchain/fbx_to_glb/glb.hpp"
#include "lodchain/fbx_to_glb/tree.hpp"

namespace lodchain::fbx_to_glb {

// Writes each take that moves something as an animation. The nodes and meshes must be written already.
void write_takes(Glb& glb, std::span<const Take> takes, const Tree& tree);

}  // namespace lodchain::fbx_to_glb
