// FBX, binary and ASCII, from version 7.1. Its levels are GLB files.
#pragma once

#include "lodchain/formats/format.hpp"

namespace lodchain::fbx {

std::unique_ptr<Source> load(std::string bytes, Reading& reading);

}  // namespace lodchain::fbx
