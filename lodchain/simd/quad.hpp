#pragma once

#include <bit>

#include "lodchain/image/bitmap.hpp"

namespace lodchain {

// Four numbers in one register on any processor: a colour with its alpha, a direction or a pair of UVs.
using Quad = float __attribute__((vector_size(16)));

// Also turns NaN into 0.
inline Quad saturated(Quad value) {
  const Quad positive = value > 0 ? value : Quad{};
  return positive < 1 ? positive : Quad{} + 1;
}

inline Quad to_quad(Rgba pixel) {
  return Quad{static_cast<float>(pixel[0]), static_cast<float>(pixel[1]), static_cast<float>(pixel[2]),
              static_cast<float>(pixel[3])} /
         255;
}

inline Rgba to_rgba(Quad colour) {
  using Bytes = uint8_t __attribute__((vector_size(4)));
  return std::bit_cast<Rgba>(__builtin_convertvector(saturated(colour) * 255 + 0.5F, Bytes));
}

// For colours that are multiplied by their alpha.
inline Quad over(Quad front, Quad back) {
  return front + back * (1 - front[3]);
}

}  // namespace lodchain
