#pragma once

#include "lodchain/fbx_to_glb/document.hpp"
#include "lodchain/fbx_to_glb/glb.hpp"

namespace lodchain::fbx_to_glb {

// Puts the custom properties of `object` in the `extras` of `described`, beside those that it has.
void add_extras(Json& described, const Document& document, const Object& object);

}  // namespace lodchain::fbx_to_glb
