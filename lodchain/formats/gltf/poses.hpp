#pragma once

#include "lodchain/formats/gltf/scene.hpp"

namespace lodchain::gltf {

// Sets `model.poses` and `model.rest`.
void choose_poses(Document& document, const Scene& scene, Model& model);

}  // namespace lodchain::gltf
