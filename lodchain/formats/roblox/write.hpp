#pragma once

#include "lodchain/formats/roblox/file.hpp"

namespace lodchain::roblox {

// A vertex's bones, strongest first. The weights add up to 255, and an unused slot is 0 in both lists.
struct Weights {
  std::array<uint16_t, 4> bones{};
  Bytes4 shares{};
};

// `shares` need not add up to 1, and a bone may be named twice.
Weights weights_of(std::array<uint32_t, 4> bones, Vec4 shares);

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

// Sorts the faces into subsets of at most 26 bones, each with vertices of its own, and fills in the skin records.
// `weights` has an entry for each vertex.
void build_subsets(File& file, const std::vector<Weights>& weights);

}  // namespace lodchain::roblox
