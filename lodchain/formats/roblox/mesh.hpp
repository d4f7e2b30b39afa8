// Roblox's .mesh files. parse.cpp turns bytes into a File and read.cpp that into a model; write.cpp turns a level into
// a File and serialise.cpp that into bytes.
#pragma once

#include "lodchain/formats/format.hpp"

namespace lodchain::roblox {

std::unique_ptr<Source> load(std::string bytes, Reading& reading);
bool is_generated(std::string_view bytes);
// `model` must be flattened.
std::unique_ptr<LevelWriter> writer_for(const Model& model, Reading& reading);

}  // namespace lodchain::roblox
