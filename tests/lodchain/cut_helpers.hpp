#pragma once

#include "tests/lodchain/helpers.hpp"

namespace lodchain {

// The shape of each level, for a model that no file holds.
inline std::vector<Shape> shapes_of(const Model& model, Settings settings = {}) {
  settings.report = true;
  std::vector<Shape> shapes;
  for (Level& level : make_chain(model, NoWriter(), settings)) shapes.push_back(std::move(level.shape));
  return shapes;
}

inline void add_object(Model& model, Mesh mesh, const Transform& place = {}) {
  model.parts.push_back({static_cast<uint32_t>(model.objects.size())});
  model.objects.push_back({.instances = {place}});
  model.shape.push_back(std::move(mesh));
}

// One stream's values at the corners of a triangle.
template <typename T>
std::array<T, 3> corners_of(const Mesh& mesh, const std::vector<T>& stream, size_t triangle) {
  const uint32_t* v = &mesh.indices[3 * triangle];
  return {stream[v[0]], stream[v[1]], stream[v[2]]};
}

}  // namespace lodchain
