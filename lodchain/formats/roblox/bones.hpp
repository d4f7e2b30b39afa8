// Between the bones of a .mesh file and the joints of a model.
#pragma once

#include "lodchain/formats/roblox/write.hpp"

namespace lodchain::roblox {

// Throws MeshError.
std::vector<Joint> joints_of(const Rig& rig);

// A .mesh file has no animations. These poses bend every joint, so that cuts keep loops there.
void make_up_poses(Model& model, const Rig& rig);

// Its bones, and how far its facial poses move them. Throws MeshError.
void scale_rig(Rig& rig, double factor);

// Sets the rig and the weights from a flattened model's skins, if it has any. Throws MeshError.
void inherit_skins(const Model& model, Inheritance& inheritance);

}  // namespace lodchain::roblox
