// Makes the images that glTF's materials want out of the separate maps that OBJ and FBX name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lodchain/image/bitmap.hpp"

namespace lodchain {

// Gives an image, or else white, the alpha of `mask`: its own, or else its brightness. Nothing if `mask` is unreadable.
std::optional<std::string> pack_opacity(std::string_view colours, std::string_view mask);

// An image that gives one number for each place.
struct ScalarMap {
  std::string_view bytes;  // As stored. Empty for none.
  // 0 to 3 for red to alpha. Without one, the channel that glTF has it in, which suits grey and packed images alike.
  std::optional<size_t> channel;
  bool is_inverted = false;  // As glossiness is of roughness.
};

// A PNG with roughness in green and metalness in blue, as large as the larger map. A map that is absent or unreadable
// gives full brightness, which leaves the material's factor in force. Nothing if both are.
std::optional<std::string> pack_roughness_metalness(const ScalarMap& roughness, const ScalarMap& metalness);

// The reverse, for OBJ: a grey image of a map times `factor`. Itself if it is that already. Nothing if it is
// unreadable.
std::optional<std::string> grey_map(const ScalarMap& map, float factor);
// Nothing for an image that is unreadable or has no clear pixel.
std::optional<std::string> white_with_alpha(std::string_view colours);

// Files name both normal maps and height maps as bump maps. For a height map this gives a PNG of its normals, with
// white higher than black by a hundredth of the image's width. Nothing for a normal map or an unreadable image.
std::optional<std::string> normals_from_heights(std::string_view bump_map);
std::optional<Bitmap> normals_from_heights(const Bitmap& heights);

}  // namespace lodchain
