#pragma once

#include "fbx_to_glb/shape_weights.hpp"
#include "fbx_to_glb/tree.hpp"

namespace fbx_to_glb {

// The bytes of a GLB file. Throws MeshError.
std::string write_scene(const aiScene& scene, Tree tree, const ShapeWeights& weights);

}  // namespace fbx_to_glb
