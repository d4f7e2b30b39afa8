// Mends slips outside the geometry that importers forgive, and Khronos's validator does not.
#pragma once

#include "lodchain/formats/gltf/levels.hpp"

namespace lodchain::gltf {

// Rotations get a length of 1, and times, points and lines their bounds.
void cure_accessors(Document& document);
void cure_nodes(Json& document);
// Lists the extensions that levels use, and no longer those of the source's compression.
void cure_extension_lists(Json& document, const Primitives& meshes);

}  // namespace lodchain::gltf
