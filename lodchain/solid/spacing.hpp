// Importers and checkers weld what is nearly in one place, so a solid must keep its points apart.
#pragma once

#include <span>
#include <vector>

#include "lodchain/model.hpp"

namespace lodchain::solid {

// Lengths for a surface of some size.
struct Tolerances {
  explicit Tolerances(std::span<const Vec3> points);

  double size;  // The longest side of its box.
  double weld;  // A checker may take points within this for one.
  double gap;   // The least that we leave between two points: a sixteenth of a pixel at 1,024.
  double flat;  // A triangle that is no higher has no area, and a shell that is no thicker has no volume.
};

// For each point, an earlier one within `distance`, or else itself. Those that stand for themselves are further apart.
std::vector<uint32_t> first_within(std::span<const Vec3> points, double distance);

// The corner that lies within `height` of the line through the others, if any.
std::optional<size_t> flat_corner(std::span<const Vec3> points, std::span<const uint32_t, 3> triangle, double height);

// Moves points, by a few gaps, until each has a gap round it and each triangle has area. Returns how many moves it
// made.
size_t spread(std::span<Vec3> points, std::span<const uint32_t> indices, const Tolerances& tolerances);

// The same for the same number, on any machine, and evenly spread over all numbers.
Vec3d random_direction(uint64_t number);

}  // namespace lodchain::solid
