#pragma once

#include "lodchain/formats/gltf/levels.hpp"

namespace lodchain::gltf {

// The draft of `levels`, with every length multiplied by `factor`.
Draft scaled(Levels&& levels, double factor);

}  // namespace lodchain::gltf
