#pragma once

#include "lodchain/formats/roblox/subsets.hpp"

namespace lodchain::roblox {

// What a level takes from the file or model that it was cut from, beside its own shape.
struct Inheritance {
  Encoding encoding = Encoding::with_colours;
  Rig rig;
  // For each part, by vertex of the source. Empty where there are none.
  std::vector<std::vector<Bytes4>> tangents;
  std::vector<std::vector<Weights>> weights;
  Vec3d origin{};  // Added to every position.
};

// All drawn parts of a level of `model` as one mesh, in studs.
std::string encode_level(const Model& model, const Inheritance& inheritance, const Shape& level);

}  // namespace lodchain::roblox
