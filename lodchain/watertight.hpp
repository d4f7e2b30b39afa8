#pragma once

#include <span>

#include "lodchain/model.hpp"

namespace lodchain {

struct Closure {
  size_t open_edges = 0;       // Between positions, with no triangle that runs back along them.
  bool is_inside_out = false;  // Means nothing unless the surface is closed.
};

// Of some parts of one object, taken as one surface. None of them may be empty.
Closure check_closure(const Shape& shape, std::span<const uint32_t> parts);

}  // namespace lodchain
