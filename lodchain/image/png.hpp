#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lodchain/image/shrinker.hpp"

namespace lodchain {

// The kind that nearly every texture is (8-bit RGB or RGBA, not interlaced), several times as fast as a general
// decoder. Nothing for any other file, sound or not. The size in its header must have been checked.
std::optional<Bitmap> decode_common_png(std::string_view bytes, Reduction reduction);

// With alpha only where some pixel needs it.
std::string encode_png(const Bitmap& image);
// The same for a texture, whose noise gains little from a long search.
std::string encode_map(const Bitmap& image);
// A file of `encode_png` with our mark in it.
std::string marked_png(std::string png);

}  // namespace lodchain
