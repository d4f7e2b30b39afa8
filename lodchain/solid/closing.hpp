// Makes a surface watertight while it keeps its own triangles, UVs and skin.
#pragma once

#include <span>

#include "lodchain/model.hpp"

namespace lodchain {

struct Closing {
  size_t holes = 0;    // Filled.
  size_t sheets = 0;   // Given a back and some thickness.
  size_t flipped = 0;  // Faces turned outwards.
  size_t parted = 0;   // Edges that had more than two faces.
  bool operator==(const Closing&) const = default;
};

// `parts` of `shape` are complete meshes of one object, taken as one surface. Afterwards every edge between two
// positions has exactly two faces, which run against each other, and every shell faces outwards and has some volume.
// A surface that is so already stays as it is. Absent, with nothing changed, where that cannot be done.
std::optional<Closing> close_surface(Shape& shape, std::span<const uint32_t> parts);

}  // namespace lodchain
