// Small meshes that use as much of each format as they can.
#pragma once

#include <map>

#include "tests/fuzz/targets.hpp"

namespace fuzz {

// By name: a.obj, and the files that seeds refer to.
std::map<std::string, std::string> sound_files();

Inputs obj_seeds();
Inputs mtl_seeds();
Inputs gltf_seeds();
Inputs glb_seeds();
Inputs roblox_seeds();

}  // namespace fuzz
