// Wavefront OBJ. parse.cpp turns text into statements, read.cpp those into a model, and write.cpp a level into text.
#pragma once

#include "lodchain/formats/format.hpp"

namespace lodchain::obj {

std::unique_ptr<Source> load(std::string bytes, Reading& reading);
bool is_generated(std::string_view bytes);
// `model` must be flattened. The companions are a material library and the embedded images that it names.
std::unique_ptr<LevelWriter> writer_for(const Model& model, Reading& reading);

}  // namespace lodchain::obj
