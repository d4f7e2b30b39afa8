// For writing a model in a format that has no scene: OBJ and .mesh.
#pragma once

#include "lodchain/formats/format.hpp"

namespace lodchain {

// The same to look at, in every pose, with each instance as an object of its own and no transform left. An object's
// parts follow one another. Copies are named as Blender does: Rock, Rock.001. Throws MeshError.
Model flattened(Model model);

// With their normals, tangents and morph targets. The faces stay as they are wound. Throws MeshError.
void transform_vertices(Mesh& mesh, size_t first, size_t count, const Transform& transform);

// Throws MeshError for a position that the readers of these formats would refuse.
Vec3 storable(Vec3d position);

// The UVs of a level's `part` as places in its texture's image, whatever transform the material has.
std::vector<Vec2> image_uvs(const Model& model, size_t part, const Mesh& mesh, bool v_runs_down);

bool has_morphs(const Model& model);
bool has_skin(const Model& model);

// One note that names each thing which the model has and levels in `format` lack.
void note_losses(std::string_view format, std::initializer_list<std::pair<bool, std::string_view>> things,
                 Reading& reading);

}  // namespace lodchain
