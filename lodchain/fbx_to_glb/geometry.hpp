// A mesh's faces and what is painted on them.
#pragma once

#include "lodchain/fbx_to_glb/document.hpp"

namespace lodchain::fbx_to_glb {

// One attribute: its values, and which of them each face corner has.
struct Layer {
  std::string_view name;
  size_t width = 0;
  std::vector<float> numbers;    // The last value is for the corners that the file gives none.
  std::vector<uint32_t> chosen;  // For each corner.

  const float* at(size_t corner) const { return &numbers[chosen[corner] * width]; }
};

// The faces that have one of a model's materials.
struct Slot {
  size_t material;
  std::vector<uint32_t> corners;    // Of its faces.
  std::vector<uint32_t> triangles;  // In `corners`.
};

struct Geometry {
  std::vector<Vec3> points;
  std::vector<uint32_t> point_of;  // For each face corner.
  std::vector<Layer> normals, uvs, colours;
  std::vector<Slot> slots;  // None is empty.
  std::vector<std::string> notes;

  // Throws MeshError. `name` is for messages.
  Geometry(const Object& mesh, const std::string& name);
};

std::vector<Vec3> vectors_of(const Record& array);

}  // namespace lodchain::fbx_to_glb
