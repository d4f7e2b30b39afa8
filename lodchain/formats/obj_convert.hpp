#pragma once

#include "lodchain/formats/format.hpp"

namespace lodchain::obj {

// `model` must be flattened. The companions are a material library and the embedded images that it names.
std::unique_ptr<LevelWriter> writer_for(const Model& model, Reading& reading);

}  // namespace lodchain::obj
