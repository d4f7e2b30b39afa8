// Sorts a document's data into the geometry that levels replace and all else, which they keep.
#pragma once

#include "lodchain/formats/gltf/images.hpp"
#include "lodchain/formats/gltf/packer.hpp"

namespace lodchain::gltf {

// A packer with every accessor and view of a document but those that only hold triangles, their vertices or
// `images`.
Packer keep_other_data(Document& document, const Embedded& images);

}  // namespace lodchain::gltf
