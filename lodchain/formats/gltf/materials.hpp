#pragma once

#include "lodchain/formats/gltf/document.hpp"

namespace lodchain::gltf {

constexpr size_t clamp_code = 33071, mirror_code = 33648, repeat_code = 10497;

// Each has the index that it has in the document.
std::vector<Material> read_materials(const Document& document);
// The attribute that a material's base colour is mapped by.
std::string uv_name_of(const Json& material);

}  // namespace lodchain::gltf
