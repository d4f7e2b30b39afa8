// What Roblox would not take. docs/roblox.md lists the rules with their sources.
#pragma once

#include "lodchain/model.hpp"
#include "lodchain/settings.hpp"

namespace lodchain {

struct Readiness {
  Vec3d studs{};                      // The width, height and depth of what is drawn.
  std::vector<std::string> warnings;  // One line for each fault, with its cure. None means that lod0 is good.
};

// Judges `lod0`, a level of `model`, by the rules of `settings.preset`. `file_size` is in bytes.
Readiness check_for_roblox(const Model& model, const Shape& lod0, const Settings& settings, size_t file_size = 0);

// Such as "2 x 4.5 x 1 studs".
std::string studs_text(Vec3d size);

}  // namespace lodchain
