#pragma once

#include <cstddef>

#include <fmt/core.h>

#include "lodchain/error.hpp"

namespace lodchain {

// For a whole source, without its instances.
inline void check_triangle_count(size_t triangles) {
  constexpr size_t most_triangles = 50'000'000;
  if (triangles <= most_triangles) return;
  throw MeshError(fmt::format("it has {} triangles, and the limit is {}; split the model", triangles, most_triangles));
}

}  // namespace lodchain
