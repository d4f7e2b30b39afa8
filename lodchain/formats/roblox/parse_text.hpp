#pragma once

#include "lodchain/formats/roblox/file.hpp"

namespace lodchain::roblox {

// Version 1.00 stores positions at twice their size.
constexpr float first_version_scale = 2;

// `text` is what follows the signature of version 1.00 or 1.01. Throws MeshError.
File parse_text(std::string_view text, float stored_scale);

}  // namespace lodchain::roblox
