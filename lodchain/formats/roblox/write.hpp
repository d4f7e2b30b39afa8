#pragma once

#include "lodchain/formats/roblox/subsets.hpp"

namespace lodchain::roblox {

// What a level takes from the file or model that it was cut from, beside its own shape.
struct Inheritance {
  Encoding encoding = Encoding::with_colours;
  Rig rig;
  bool has_tangents = false;                  // Those of another format may follow other rules.
  std::vector<std::vector<Weights>> weights;  // For each part, by vertex of the source. Empty without a rig.
  Vec3d origin{};                             // Added to every position.
};

// As Mesh has them, and back without loss.
Vec4 tangent_of(Bytes4 stored);

// All drawn parts of a level of `model` as one mesh, in studs.
std::string encode_level(const Model& model, const Inheritance& inheritance, const Shape& level);

}  // namespace lodchain::roblox
