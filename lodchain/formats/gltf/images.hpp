#pragma once

#include "lodchain/formats/gltf/document.hpp"
#include "lodchain/image/fit.hpp"

namespace lodchain::gltf {

// The images that go in each level's buffer, by their index in the document.
using Embedded = std::map<size_t, Halvings>;

// Each has the index that it has in the document.
std::vector<Image> read_images(Document& document, Reading& reading);
// Points a level's images at the files where they were found, unless it `embeds` them, and returns the others.
Embedded place_images(Json& document, const std::vector<Image>& images, std::span<const MapUse> uses, bool embeds);
// The image itself where glTF can hold it, and otherwise a PNG, with the alpha of `mask`. Nothing if it is unreadable.
std::optional<Image> embeddable(const Image& colours, const Image* mask = nullptr);

}  // namespace lodchain::gltf
