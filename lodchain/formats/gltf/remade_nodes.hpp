// Gives the nodes of a source's document the objects of a model that was remade from it.
#pragma once

#include "lodchain/formats/gltf/levels.hpp"

namespace lodchain::gltf {

// An object that takes the place of one of the source's.
struct Heir {
  uint32_t object;
  size_t mesh;  // The source's.
  std::string name, old_name;
  bool is_skinned;
};

// Replaces the meshes of a skeleton. Mesh N is then that of `heirs[N]`, and those of points and lines alone follow. The
// second heir of a mesh gets twins of its nodes, which stand beside them and are animated alike.
void seat_heirs(Json& document, std::span<const Heir> heirs);

// Leaves one empty scene.
void clear_scenes(Json& document);
// Makes sure that `scene` names one, which shows what the document did.
void choose_scene(Json& document);

}  // namespace lodchain::gltf
