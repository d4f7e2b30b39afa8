#pragma once

#include "lodchain/formats/gltf/document.hpp"

namespace lodchain::gltf {

constexpr size_t clamp_code = 33071, mirror_code = 33648, repeat_code = 10497;

// Each has the index that it has in the document.
std::vector<Image> read_images(Document& document, Reading& reading);
std::vector<Material> read_materials(const Document& document);
// The attribute that a material's base colour is mapped by.
std::string uv_name_of(const Json& material);

// Points a level's images at the files where they were found, or with `embeds` moves them into its buffer.
void place_images(Json& document, const std::vector<Image>& images, bool embeds, Packer& packer);
// By the bytes. Empty for a kind that glTF cannot hold.
std::string_view media_type_of(std::string_view image);

}  // namespace lodchain::gltf
