#pragma once

#include "lodchain/formats/gltf/scene.hpp"

namespace lodchain::gltf {

// The few poses that `Model::poses` asks for.
std::vector<Pose> choose_poses(Document& document, const Scene& scene, const Model& model);

}  // namespace lodchain::gltf
