// Roblox's rule for avatar items: watertight, with no backs of faces to see, no triangles without area, and some
// volume.
#pragma once

#include <span>

#include "lodchain/model.hpp"

namespace lodchain {

struct Closure {
  size_t open_edges = 0;     // Between positions, with no triangle that runs back along them.
  size_t crowded_edges = 0;  // With more than two faces, once positions that nearly meet are welded.
  size_t flat_faces = 0;     // Without area, likewise.
  // These two are of any one shell, and false unless the surface is closed. The wall of a hollow rightly faces inwards.
  bool is_inside_out = false;
  bool lacks_volume = false;

  bool operator==(const Closure&) const = default;
  bool is_sound() const { return *this == Closure{}; }
};

// Of some parts of one object, taken as one surface.
Closure check_closure(const Shape& shape, std::span<const uint32_t> parts);

// The worst fault, as in "has 3 edges at holes or flipped faces". Empty if there is none.
std::string fault_of(const Closure& closure);

}  // namespace lodchain
