// FBX, binary and ASCII, from version 7.1, as GLB. Assimp is not used: it drops LOD groups, scale inheritance and
// instances' materials, refuses some of Maya's files, and gives other pivots in each release.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lodchain::fbx_to_glb {

struct Conversion {
  std::string glb;
  std::vector<std::string> notes;
  std::vector<std::string> unreadable_textures;  // They are there, but cannot be converted.
};

// The bytes of an image that the file names. Empty if it is absent.
using OpenTexture = std::function<std::string(const std::string& name)>;

// With `in_studs`, the GLB keeps the file's own unit and is not in metres. Throws MeshError.
Conversion convert(std::string_view fbx, bool in_studs, const OpenTexture& open_texture);

}  // namespace lodchain::fbx_to_glb
