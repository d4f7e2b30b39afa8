// Which of a scene's models are shown.
#pragma once

#include <span>

#include "lodchain/fbx_to_glb/document.hpp"

namespace lodchain::fbx_to_glb {

struct Branch {
  const Object* model;
  size_t parent;  // Comes before its children.
};

struct Visibility {
  bool hides_meshes = false;  // Its own.
  bool hides_all = false;     // No mesh under it is shown either.
};

// For each branch. Of a LOD group's children, only the most detailed is shown.
std::vector<Visibility> visibility_of(const Document& document, std::span<const Branch> branches);

}  // namespace lodchain::fbx_to_glb
