// Whether lod0 is good: it looks like its source, has its textures, and keeps Roblox's rules.
#pragma once

#include "lodchain/chain.hpp"
#include "lodchain/roblox_rules.hpp"

namespace lodchain {

// The search for a cap at which lod0 would pass cuts the model a few more times.
enum class CapSearch { off, on };

// `reading` is the one that loaded the model.
Readiness judge_lod0(const Model& model, const Level& lod0, const Settings& settings, const Reading& reading,
                     Remaking remaking, CapSearch search = CapSearch::on);

// The verdict on a lod0 that was cut and has no warning.
std::string praise_for(double surface);

}  // namespace lodchain
