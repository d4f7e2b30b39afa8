#pragma once

#include "lodchain/formats/gltf/document.hpp"
#include "lodchain/formats/gltf/packer.hpp"

namespace lodchain::gltf {

// Each has the index that it has in the document.
std::vector<Image> read_images(Document& document, Reading& reading);
// Points a level's images at the files where they were found, or with `embeds` moves them into its buffer.
void place_images(Json& document, const std::vector<Image>& images, bool embeds, Packer& packer);
// The image itself where glTF can hold it, and otherwise a PNG, with the alpha of `mask`. Nothing if it is unreadable.
std::optional<Image> embeddable(const Image& colours, const Image* mask = nullptr);

}  // namespace lodchain::gltf
