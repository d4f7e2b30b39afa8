// A cartoon's outline is often an "inverted hull": a slightly larger copy of the model that faces inwards, so that only
// its far side shows. No solid can look like that, and turned outwards it would hide the model.
#pragma once

#include "lodchain/solid/surface.hpp"

namespace lodchain::solid {

// Returns how many it dropped. Needs twins, and leaves them to `pair_edges` if there were any.
size_t drop_outlines(Surface& surface);

}  // namespace lodchain::solid
