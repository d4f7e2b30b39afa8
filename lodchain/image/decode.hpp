// PNG, JPEG, WebP, TGA, BMP and plain KTX2, told apart by their bytes.
#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "lodchain/image/header.hpp"
#include "lodchain/image/shrinker.hpp"

namespace lodchain {

// From the header alone. A failure gives its cause, and so does an image too large to decode.
std::expected<ImageSize, std::string> decodable_size(std::string_view bytes);

constexpr Reduction full_size{1 << 16};

std::expected<Bitmap, std::string> decode_image(std::string_view bytes, Reduction reduction);

}  // namespace lodchain
