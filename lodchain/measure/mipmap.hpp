#pragma once

#include <bit>
#include <span>

#include "lodchain/image/bitmap.hpp"
#include "lodchain/model.hpp"

namespace lodchain {

// Four numbers in one register on any processor: a colour with its alpha, a direction or a pair of UVs.
using Quad = float __attribute__((vector_size(16)));

// Also turns NaN into 0.
inline Quad saturated(Quad value) {
  const Quad positive = value > 0 ? value : Quad{};
  return positive < 1 ? positive : Quad{} + 1;
}

// An image at every halving of its size. L. Williams, "Pyramidal parametrics", 1983.
class Mipmap {
 public:
  explicit Mipmap(Bitmap image);

  bool has_holes() const { return has_holes_; }
  // The fractional level at which a texel is as large as a pixel, given how (u, v) changes from one pixel to the next.
  float level_for(Quad per_x, Quad per_y) const;
  const Bitmap& nearest(float level) const { return levels_[static_cast<size_t>(std::floor(level + 0.5F))]; }
  // Trilinear, from 0 to 255. (0, 0) is the image's top left.
  Quad sample(Quad uv, float level, Texture::Wrap wrap_u, Texture::Wrap wrap_v) const;

 private:
  std::vector<Bitmap> levels_;
  bool has_holes_;
};

}  // namespace lodchain
