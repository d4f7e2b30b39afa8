#pragma once

#include <set>
#include <span>

#include "lodchain/chain.hpp"

namespace lodchain {

// A column for each level, from the angle and in the pose where its `surface` is worst: the source, the level, its
// wireframe, and where the two differ. The levels need their shapes or remade models. Those in `unwritten` get an empty
// column.
std::string sheet_png(const Model& model, std::span<const Level> chain, const Settings& settings,
                      const std::set<size_t>& unwritten = {});

// Whether it is a sheet as release 0.1.1 wrote them, without a mark.
bool is_unmarked_sheet(std::string_view bytes);

}  // namespace lodchain
