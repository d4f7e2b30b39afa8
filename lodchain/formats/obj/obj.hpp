// Wavefront OBJ. parse.cpp turns text into statements, read.cpp those into a model, and write.cpp a level into text.
#pragma once

#include "lodchain/formats/format.hpp"

namespace lodchain::obj {

std::unique_ptr<Source> load(std::string bytes, Reading& reading);
void check_level(std::string bytes);
// Whether ifile's script can have cut `level` from the OBJ file `source`. It writes bare `v` and `f` lines, and moves
// no vertex.
bool is_from_script(std::string level, const std::function<std::string()>& source);
// Whether it is a material library as release 0.1.1 wrote them, without a checksum.
bool is_unmarked_library(std::string text);
// `model` must be flattened. The companions are a material library and the embedded images that it names.
std::unique_ptr<LevelWriter> writer_for(const Model& model, Reading& reading);
// Remade levels keep more of the materials than `writer_for` has noted.
void revise_notes_for_remade(const Model& model, Reading& reading);

}  // namespace lodchain::obj
