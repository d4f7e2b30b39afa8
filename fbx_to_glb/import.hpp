#pragma once

#include <string>
#include <string_view>

#include <assimp/scene.h>

namespace fbx_to_glb {

bool is_binary_fbx(std::string_view file);

// Assimp's reading of the file, with pivots as nodes of their own and a vertex for each corner of each face.
// It lasts as long as the process. Throws MeshError.
const aiScene& import_scene(std::string bytes);

// The names of the scene's nodes carry a tag that makes them unique.
std::string_view without_tag(std::string_view name);
bool is_tagged_as_bone(std::string_view name);

}  // namespace fbx_to_glb
