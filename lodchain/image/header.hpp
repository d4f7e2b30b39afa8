// What an image's first and last bytes say. No pixel is decoded.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace lodchain {

constexpr std::string_view ktx_signature = "\xABKTX 20";

struct ImageSize {
  size_t width, height;
};

// Only of what can be decoded: PNG, JPEG, WebP, BMP, TGA and a few rarer formats.
std::optional<ImageSize> image_size(std::string_view bytes);

// Whether a PNG or JPEG file lacks its end mark.
bool is_cut_off(std::string_view bytes);

struct ImageKind {
  std::string_view extension;   // Without its dot. Empty for an unknown format.
  std::string_view media_type;  // Empty for a format that glTF cannot hold.
};

ImageKind image_kind(std::string_view bytes);

}  // namespace lodchain
