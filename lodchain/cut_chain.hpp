// The chain of a model whose levels differ from it in their shape alone.
#pragma once

#include "lodchain/chain.hpp"

namespace lodchain {

// `settings.cap` is a count. Nothing is repaired or baked.
std::vector<Level> cut_chain(const Model& model, const LevelWriter& writer, const Settings& settings);

}  // namespace lodchain
