// Writes the formats that trade detail for size.
#pragma once

#include <string>

#include "lodchain/image/resize.hpp"

namespace lodchain {

// Drops alpha.
std::string encode_jpeg(const Bitmap& image, MapUse::Content content);
// Empty for an image that WebP cannot hold.
std::string encode_webp(const Bitmap& image);

}  // namespace lodchain
