// A mesh as every format, the cutter and the renderer see it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lodchain/geometry.hpp"

namespace lodchain {

constexpr uint32_t no_index = ~0U;

// Indexed triangles. Every number is finite and every vertex is used.
struct Mesh {
  std::vector<Vec3> positions;
  // Each of these is empty or has a value for every position.
  std::vector<Vec3> normals;
  std::vector<Vec2> uvs;
  std::vector<Vec4> colours;
  std::vector<uint32_t> indices;
  // In a level that was cut: for each vertex, the vertex of the source's part that it stems from. A format takes what
  // the cutter does not carry (tangents, joints, morph targets) from there. Empty in a source.
  std::vector<uint32_t> origins;

  size_t triangles() const { return indices.size() / 3; }
};

// One mesh for each part of a model, in its object's space. No mesh of a source is empty.
using Shape = std::vector<Mesh>;

struct Material {
  std::string name;
};

struct Object {
  std::string name;
  // Where it is drawn: at least once.
  std::vector<Transform> instances{Transform{}};
};

// The triangles of one object that have one material.
struct Part {
  uint32_t object = 0;
  uint32_t material = no_index;
};

struct Model {
  std::vector<Material> materials;
  std::vector<Object> objects;
  std::vector<Part> parts;
  Shape shape;

  const std::vector<Transform>& instances_of(size_t part) const { return objects[parts[part].object].instances; }
};

// Counts an object once, however often it is drawn.
inline size_t count_triangles(const Shape& shape) {
  size_t count = 0;
  for (const Mesh& mesh : shape) count += mesh.triangles();
  return count;
}

}  // namespace lodchain
