// Mends slips outside the geometry that importers forgive, and Khronos's validator does not.
#pragma once

#include "lodchain/formats/gltf/levels.hpp"

namespace lodchain::gltf {

// Rotations get a length of 1, and times, points and lines their bounds.
void cure_accessors(Document& document);
void cure_bounds(Document& document, size_t accessor);
void cure_nodes(Json& document);
// Lists the extensions that levels use, and no longer those of the source's compression.
void cure_extension_lists(Json& document, const Primitives& meshes);
// The same, for a document that may have lost the last use of any.
void drop_unused_extension_names(Json& document, const Primitives& meshes);

}  // namespace lodchain::gltf
