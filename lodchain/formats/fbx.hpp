// FBX, which is read by way of GLB. Its levels are GLB files.
#pragma once

#include "lodchain/fbx_to_glb/convert.hpp"
#include "lodchain/formats/format.hpp"

namespace lodchain::fbx {

using Converter = decltype(&fbx_to_glb::convert);

// A small file can ask for any amount of time and memory, so a program may want to convert in a process with limits.
// Call it before any FBX file is loaded.
void set_converter(Converter converter);

std::unique_ptr<Source> load(std::string bytes, Reading& reading);

}  // namespace lodchain::fbx
