// The pictures on a sheet and in the viewer.
#pragma once

#include "lodchain/measure/scene.hpp"
#include "lodchain/measure/views.hpp"

namespace lodchain {

constexpr size_t portrait_size = 320, portrait_texture_side = 1024;
constexpr uint32_t flattering_view = 14;  // For a level that is the source, and has no worst.

// The same direction, with the scene filling a square picture, `lowered` by some pixels.
View fitted(const Scene& scene, View view, size_t side, double lowered);

enum class Finish { painted, clay, wireframe };

struct Film {
  size_t width = portrait_size, height = portrait_size;
  bool is_draft = false;  // One sample for a pixel, and so not anti-aliased.
};

// For portraits. It takes the images that `decoded` has.
inline Palette portrait_palette(const Model& model, const Palette* decoded = nullptr) {
  return {model, portrait_texture_side, Palette::Maps::all, decoded};
}

// Alpha is how much of a pixel the scene covers, and the colours are already multiplied by it.
Bitmap portrait(const Scene& scene, const View& view, Finish finish, Film film = {});

// Dims `ground`, and makes it glow where the level's painted portrait is unlike the source's.
Bitmap difference(const Bitmap& source, const Bitmap& level, Bitmap ground);

// The glow for a difference from 0 (none) to 1.
Quad heat(float difference);

}  // namespace lodchain
