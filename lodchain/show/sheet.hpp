#pragma once

#include <span>

#include "lodchain/chain.hpp"

namespace lodchain {

// A column for each level, from the angle and in the pose where its `surface` is worst: the source, the level, its
// wireframe, and where the two differ. The levels need their shapes.
std::string sheet_png(const Model& model, std::span<const Level> chain, const Settings& settings);

}  // namespace lodchain
