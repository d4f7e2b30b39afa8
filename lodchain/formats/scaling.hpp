// The setting `size`.
#pragma once

#include "lodchain/formats/format.hpp"

namespace lodchain {

void scale_mesh(Mesh& mesh, double factor);

// Scales `source` so that the longest side of what a viewer shows is `studs`, and returns a note that says by how
// much. Cages and attachments must have been marked, and do not count. Does nothing for 0, and returns no note.
// Throws MeshError.
std::string scale_to_size(Source& source, double studs);

}  // namespace lodchain
