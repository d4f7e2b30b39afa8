#pragma once

#include "lodchain/formats/gltf/levels.hpp"

namespace lodchain::gltf {

// The files of `levels`, which were remade from the `source` that `writer` writes, and keep what they can of its
// document.
RemadeFiles write_remade(const Levels& writer, const Model& source, std::span<const Model> levels);

}  // namespace lodchain::gltf
