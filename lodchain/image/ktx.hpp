// Khronos's KTX 2.0, where it holds plain 8-bit RGB or RGBA. Basis Universal and other block formats are not read.
#pragma once

#include <string>

#include "lodchain/image/header.hpp"

namespace lodchain {

// The largest level of an image.
struct KtxLevel {
  ImageSize size;
  size_t channels;
  bool is_compressed;  // With Zstandard.
  std::string_view stored;

  // Its rows, from the top. Empty if they are damaged. `size` must have been checked.
  std::string rows() const;
};

// Nothing for any other kind of file.
std::optional<KtxLevel> plain_ktx(std::string_view bytes);

}  // namespace lodchain
