// How many pixels a bake writes and reads.
#pragma once

#include "lodchain/model.hpp"
#include "lodchain/settings.hpp"

namespace lodchain {

// The side of lod0's baked maps.
size_t baked_side(const Model& source, const Settings& settings);

// The longest side at which the source's images must be read to fill maps of `side`. That is more where a model uses
// only a corner of them.
size_t side_to_read(const Model& source, size_t side);

}  // namespace lodchain
