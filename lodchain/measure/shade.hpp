#pragma once

#include "lodchain/measure/raster.hpp"

namespace lodchain {

// One view, as each measure sees it.
struct Pictures {
  Picture looks;    // ifile's shading, which shows little but the outline.
  Picture surface;  // Lit by each face's true normal, with the backs of faces dark.
};

void shade(const Scene& scene, const View& view, const Raster& raster, Pictures& pictures);

}  // namespace lodchain
