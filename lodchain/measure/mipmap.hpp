#pragma once

#include "lodchain/model.hpp"
#include "lodchain/simd/quad.hpp"

namespace lodchain {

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
