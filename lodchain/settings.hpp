#pragma once

#include <cstddef>
#include <limits>

namespace lodchain {

struct Settings {
  size_t cap = 20'000;  // The most triangles in lod0.
  size_t floor = 300;   // No later level has a target under this.
  size_t levels = std::numeric_limits<size_t>::max();
  double budget = 0.05;  // How far one cut may move the surface, as a share of the mesh's size.
  double looks = 0.80;
  double surface = 0.50;  // docs/lod.md gives the reason.
  bool force = false;     // Replace and remove levels that a person made or edited.
};

}  // namespace lodchain
