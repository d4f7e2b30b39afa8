// Directions as quads whose fourth number is 0.
#pragma once

#include "lodchain/geometry.hpp"
#include "lodchain/simd/quad.hpp"

namespace lodchain {

constexpr auto direction_of = [](Vec3 v) { return Quad{v.x, v.y, v.z}; };

inline float dot3(Quad a, Quad b) {
  const Quad products = a * b;
  return products[0] + products[1] + products[2];
}

inline Quad cross3(Quad a, Quad b) {
  const auto next = [](Quad q) { return __builtin_shufflevector(q, q, 1, 2, 0, 3); };
  return next(a * next(b) - next(a) * b);
}

inline Quad square_root(Quad value) {
  return Quad{std::sqrt(value[0]), std::sqrt(value[1]), std::sqrt(value[2]), std::sqrt(value[3])};
}

}  // namespace lodchain
