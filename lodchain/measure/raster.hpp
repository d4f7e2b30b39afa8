#pragma once

#include "lodchain/measure/scene.hpp"
#include "lodchain/measure/views.hpp"

namespace lodchain {

constexpr int32_t no_triangle = -1;

// What is nearest the eye at each pixel's centre. Both sides of a triangle are drawn.
struct Raster {
  Pixels<int32_t> triangles;
  Pixels<float> depths;  // Grows towards the eye.
};

// Starts a raster with the triangles that have no holes.
void draw_solid(const Scene& scene, const View& view, Raster& raster);

enum class Holes { filled, open };
// Adds the others. Where open, a surface covers the share of pixels that its alpha says, in a fixed pattern.
void draw_holed(const Scene& scene, const View& view, Holes holes, Raster& raster);

}  // namespace lodchain
