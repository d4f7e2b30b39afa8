// Wavefront's material libraries.
#pragma once

#include <span>

#include "lodchain/formats/format.hpp"

namespace lodchain::obj {

// Fills in the model's materials, which have their names, from the libraries on its `mtllib` lines, and opens the
// images that decide their colour and cover. Whatever is missing or broken becomes a note.
void read_materials(std::span<const std::string> library_lines, Model& model, Reading& reading);

}  // namespace lodchain::obj
