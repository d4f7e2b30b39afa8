// The limits on triangles in docs/limits.md. Past one, these throw MeshError.
#pragma once

#include <fmt/core.h>

#include "lodchain/error.hpp"
#include "lodchain/model.hpp"

namespace lodchain {

// For a whole source, without its instances.
inline void check_triangle_count(size_t triangles) {
  constexpr size_t most_triangles = 50'000'000;
  if (triangles <= most_triangles) return;
  throw MeshError(fmt::format("it has {} triangles, and the limit is {}; split the model", triangles, most_triangles));
}

// Every instance is drawn, so a small file could ask for any amount of memory.
inline void check_instances(const Model& model) {
  constexpr size_t most_added = 20'000'000;
  size_t added = 0;
  for (size_t part = 0; part < model.shape.size(); ++part) {
    added += model.shape[part].triangles() * (model.instances_of(part).size() - 1);
  }
  if (added <= most_added) return;
  throw MeshError(
      fmt::format("its instances add {} triangles, and the limit is {}; export fewer of them", added, most_added));
}

}  // namespace lodchain
