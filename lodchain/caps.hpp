// How many triangles lod0 may have.
#pragma once

#include "lodchain/model.hpp"
#include "lodchain/settings.hpp"

namespace lodchain {

// Parts whose triangles together, kept ones included, must not exceed a cap in lod0.
struct CapGroup {
  std::vector<uint32_t> parts;
  size_t cap;
};

// With `cap_share` turned into a `cap` for the whole file: that share of the triangles that `source` shows.
Settings with_cap_as_count(Settings settings, const Model& source);

// Every part but those of helpers is in one group. Throws MeshError where kept parts leave a group's others no room.
std::vector<CapGroup> cap_groups(const Model& model, const Settings& settings);

// Roblox's fifteen body parts, such as LeftUpperArm_Geo, make six assets with a budget each, and a bundled
// HairAccessory is one more. Gives an object's asset, or `body` for none, and whether it is the left one.
std::pair<Preset, bool> asset_of(std::string_view name);

// The cap of a preset. That of `body` is for objects whose names say no more.
size_t cap_of(Preset preset);

}  // namespace lodchain
