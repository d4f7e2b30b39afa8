// Faces that fill a hole.
#pragma once

#include "lodchain/solid/surface.hpp"

namespace lodchain::solid {

// The edges round a hole, in order.
using Loop = std::vector<uint32_t>;

// Edges with two faces whose ends both lie on borders, as their nodes from low to high. Sorted.
using Chords = std::vector<std::pair<uint32_t, uint32_t>>;

struct Lid {
  Loop loop;
  std::vector<std::array<uint32_t, 3>> triangles;  // Of the starts of edges, by their places in the loop.

  TriangleTree::Triangle triangle(const HalfEdges& mesh, size_t i) const {
    const auto point = [&](size_t k) { return mesh.points[mesh.nodes[loop[triangles[i][k]]]]; };
    return {point(0), point(1), point(2)};
  }
};

// Of little area, and two triangles fewer than the loop has edges.
Lid span_loop(const Surface& surface, Loop loop, const Chords& chords);

void add_lid(Surface& surface, const Lid& lid);

}  // namespace lodchain::solid
