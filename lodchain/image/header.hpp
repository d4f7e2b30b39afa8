#pragma once

#include <string_view>

namespace lodchain {

struct ImageHeader {
  std::string_view extension;  // Without its dot. Empty for an unknown format.
  int width = 0, height = 0;   // Only of PNG, JPEG, BMP and TGA.
};

// Decodes no pixel.
ImageHeader read_image_header(std::string_view bytes);

}  // namespace lodchain
