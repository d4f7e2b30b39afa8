#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <string_view>

namespace lodchain {

// Where a file that `mesh` names is looked for, in order, from the mesh's folder and in any letter case.
inline std::array<std::filesystem::path, 4> side_places(const std::filesystem::path& mesh, std::string_view name) {
  std::string portable(name.substr(0, name.find('\0')));
  std::ranges::replace(portable, '\\', '/');
  const std::filesystem::path named = portable;
  const std::filesystem::path fbx_media = mesh.stem() += ".fbm";
  return {named, named.filename(), "textures" / named.filename(), fbx_media / named.filename()};
}

}  // namespace lodchain
