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

void rasterise(const Scene& scene, const View& view, Raster& raster);

}  // namespace lodchain
