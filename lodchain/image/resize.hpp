#pragma once

#include "lodchain/image/bitmap.hpp"
#include "lodchain/image/header.hpp"

namespace lodchain {

// What a map's pixels mean, which decides how they are averaged.
struct MapUse {
  enum class Content { colours, normals, numbers };
  Content content = Content::colours;
  bool is_clear = false;   // Its alpha is opacity, so what is clear lends no colour.
  float alpha_cutoff = 0;  // Unless 0, it is a cut-out, and as much of it stays covered.
};

// The same shape, with no side longer than `side`.
ImageSize size_within(ImageSize size, size_t side);

// Each new pixel is the mean of the area that it covers: colours in linear light, and normals with a length of 1.
// `size` is no larger than the image's.
Bitmap resized(const Bitmap& image, ImageSize size, MapUse use);

}  // namespace lodchain
