#pragma once

#include "lodchain/chain.hpp"

namespace lodchain {

// What to do about a lod0 that is under a threshold. It names only settings with which it has seen lod0 pass, and so
// makes lod0 a few more times.
std::string cure_for_likeness(const Model& model, const Level& lod0, const Settings& settings, Remaking remaking);

}  // namespace lodchain
