// The joints and weights of a primitive's vertices.
#pragma once

#include "lodchain/formats/gltf/primitive.hpp"

namespace lodchain::gltf {

// Makes JOINTS_n and WEIGHTS_n valid: each joint once, no weight under 0, and a sum of 1.
void cure_weights(std::vector<Attribute>& attributes);
// For a skin whose `count` joints start at `first` in the model. Empty without weights.
std::vector<Influences> strongest_influences(const std::vector<Attribute>& attributes, size_t first, size_t count,
                                             size_t& most_influences);

}  // namespace lodchain::gltf
