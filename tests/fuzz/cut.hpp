#pragma once

#include "lodchain/formats/format.hpp"

namespace fuzz {

// Cuts to a quarter, checks the result and encodes it. Unlike a chain it renders nothing, and so is quick.
std::string cut_down(const lodchain::Model& model, const lodchain::LevelWriter& writer, bool holds_borders);

}  // namespace fuzz
