// Which vertices of a joined mesh belong together, and which must stay.
#pragma once

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// For each node, whether an edge there has no triangle that runs back along it. `nodes` has a number below their
// count for each vertex.
std::vector<bool> find_open(const Joined& mesh, std::span<const uint32_t> nodes);

// The cutter takes vertices at one position for one. That is right where objects close each other's open edges. An
// object that only touches another is moved off it there, by a few millionths of the mesh's size.
void part_touching_objects(Joined& mesh, const Model& model);

void hold_seams(Joined& mesh);

// The positions that meshoptimizer cannot move: where a seam meets another, a crease or a border.
size_t count_knots(const Joined& mesh);

// Locks the vertices on open edges.
void lock_borders(Joined& mesh);

// Keeps parts that are cut apart from each other together where they meet. The model must outlive it.
class Contacts {
 public:
  explicit Contacts(const Model& model);
  // Locks the vertices at which `mesh`, made of `parts` in rising order, meets any other part of the source.
  void lock(Joined& mesh, std::span<const uint32_t> parts) const;

 private:
  const Model& model_;
  std::vector<Box> boxes_;  // For each part. Empty for a helper's.
};

}  // namespace lodchain
