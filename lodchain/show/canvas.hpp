#pragma once

#include <string>
#include <string_view>

#include "lodchain/simd/quad.hpp"

namespace lodchain {

struct Lettering {
  float height;  // In pixels.
  Quad colour;
};

// An opaque picture to draw on. Colours are multiplied by their alpha, and what falls outside is dropped.
class Canvas {
 public:
  Canvas(size_t width, size_t height, Quad colour);

  void fill(size_t left, size_t top, size_t width, size_t height, Quad colour);
  void draw(size_t left, size_t top, const Bitmap& picture);
  // ASCII. Returns where the text ends.
  size_t write(size_t left, size_t baseline, std::string_view text, Lettering lettering);
  std::string png() const;

 private:
  void blend(size_t x, size_t y, Quad colour);

  Bitmap image_;
};

}  // namespace lodchain
