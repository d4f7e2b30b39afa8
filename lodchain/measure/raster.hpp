#pragma once

#include "lodchain/measure/scene.hpp"
#include "lodchain/measure/views.hpp"

namespace lodchain {

constexpr int32_t no_triangle = -1;
constexpr size_t tile_side = 4, tile_pixels = tile_side * tile_side;

// What is nearest the eye at each pixel's centre. Both sides of a triangle are drawn. Pixels are stored in square
// tiles, since a small triangle touches fewer tiles than rows.
struct Raster {
  static constexpr size_t at(size_t x, size_t y) {
    return (y / tile_side * picture_size + y % tile_side) * tile_side + x / tile_side * tile_pixels + x % tile_side;
  }
  static constexpr size_t x_of(size_t pixel) {
    return pixel / tile_pixels * tile_side % picture_size + pixel % tile_side;
  }
  static constexpr size_t y_of(size_t pixel) {
    return pixel / (picture_size * tile_side) * tile_side + pixel % tile_pixels / tile_side;
  }

  Pixels<float> depths;  // Grows towards the eye.
  // Most pixels are in the middle columns. Shifted by half a row of tiles, those of `faces` use other cache sets.
  std::array<float, picture_size * tile_side / 2> shift;
  Pixels<int32_t> faces;  // How the bare face is lit, as light-inl.hpp packs it. 0 for the background.
  Pixels<int32_t> triangles;
  bool has_triangles = true;  // Turn it off before drawing where `faces` will do.
};

// Starts a raster for each view with the triangles that have no holes. The views share the cost of fetching them.
void draw_solid(const Scene& scene, std::span<const View> cameras, std::span<Raster> rasters);

enum class Holes { filled, open };
// Adds the others. Where open, a surface covers the share of pixels that its alpha says, in a fixed pattern.
void draw_holed(const Scene& scene, const View& view, Holes holes, Raster& raster);

// Both at once, for only some triangles, in rising order: those that touch one tile of a larger picture.
void draw_listed(const Scene& scene, const View& view, std::span<const uint32_t> triangles, Holes holes,
                 Raster& raster);

// The same two steps as a game draws, with no backs of one-sided faces, and only what is deeper than `ceiling`, which
// is laid out as a raster is. The palette has all maps.
void draw_solid_behind(const Scene& scene, std::span<const View> cameras, const Pixels<float>& ceiling,
                       std::span<Raster> rasters);
// Leaves out what is cut out or quite clear, by an alpha that is filtered over `width` pixels.
void draw_holed_behind(const Scene& scene, const View& view, const Pixels<float>& ceiling, float width, Raster& raster);

}  // namespace lodchain
