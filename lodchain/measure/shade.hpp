#pragma once

#include "lodchain/measure/raster.hpp"

namespace lodchain {

// One view, as each measure sees it.
struct Pictures {
  Picture looks;  // ifile's shading, which shows little but the outline.
  // Lit, with the backs of one-sided faces dark: red, green and blue, or only the first for a model without colour.
  std::array<Picture, 3> surface;
  std::array<FlatPicture, 3> unlit;  // The same before light falls on it.
};

inline size_t channels_of(const Palette& palette) {
  return palette.has_colour() ? 3 : 1;
}

// Finishes what `draw_solid` began, and leaves in `raster` what `surface` shows. A plain model needs no `triangles`.
void develop(const Scene& scene, const View& view, Raster& raster, Pictures& pictures);

}  // namespace lodchain
