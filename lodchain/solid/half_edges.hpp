// Triangles that know their neighbours. An edge has the number of the corner where it starts, as in edges.hpp.
#pragma once

#include <functional>

#include "lodchain/edges.hpp"
#include "lodchain/triangle_tree.hpp"

namespace lodchain::solid {

inline size_t previous_corner(size_t corner) {
  return corner % 3 == 0 ? corner + 2 : corner - 1;
}

struct HalfEdges {
  std::vector<Vec3> points;     // For each node.
  std::vector<uint32_t> nodes;  // For each corner.
  std::vector<uint32_t> twins;  // For each edge, that of the next face, or `no_index` at a border.

  size_t faces() const { return nodes.size() / 3; }
  uint32_t end_of(size_t edge) const { return nodes[next_corner(edge)]; }
  uint32_t apex_of(size_t edge) const { return nodes[previous_corner(edge)]; }
  TriangleTree::Triangle triangle(size_t face) const {
    return {points[nodes[3 * face]], points[nodes[3 * face + 1]], points[nodes[3 * face + 2]]};
  }
  void pair(uint32_t a, uint32_t b) {
    twins[a] = b;
    twins[b] = a;
  }
  uint32_t add_node(Vec3 point) {
    points.push_back(point);
    return points.size() - 1;
  }
};

// Calls `visit` for each two nodes that are joined, with all the edges between them, in order.
void for_each_edge(const HalfEdges& mesh, const std::function<void(std::span<const uint32_t>)>& visit);

// Sets the twins. Of more than two faces at an edge, those pair off that best bound a solid, and only if they are
// equal in `kinds`, which is empty or has a value for each face. Returns the number of such edges.
size_t pair_edges(HalfEdges& mesh, const std::vector<bool>& kinds = {});

// Which faces to turn over, so that twins run against each other. The larger part of each piece stays as it is. A piece
// that has only one side, such as a Möbius strip, is cut.
std::vector<bool> find_flipped(HalfEdges& mesh);

// Gives each fan of faces a node of its own, and leaves no other nodes. Twins must run against each other.
void split_fans(HalfEdges& mesh);

// Pairs anew, and splits the nodes, where a closed surface with split fans still joins two nodes twice.
void split_pinches(HalfEdges& mesh);

// Faces that twins join.
struct Piece {
  std::vector<uint32_t> faces;
  double area = 0;
  double volume = 0;  // Of the cone from its first corner. Negative if it faces inwards.

  double thickness() const { return area > 0 ? 2 * volume / area : 0; }
};

std::vector<Piece> pieces_of(const HalfEdges& mesh);

// Shares points out among triangles in turn, one for each `step` of area.
struct AreaSampler {
  double step, passed = step / 2;

  size_t count_in(const TriangleTree::Triangle& triangle) {
    passed += length(area_vector(triangle)) / 2;
    const size_t count = passed > step ? static_cast<size_t>(passed / step) : 0;
    passed -= count * step;
    return count;
  }
};

// About how many of the triangles' boxes a ray passes through, which is what it costs. Under 30 for most models.
double overlap_of(std::span<const TriangleTree::Triangle> triangles);

// Has no triangles if they are such a tangle that a ray from each would take quadratic time.
TriangleTree tree_of(const HalfEdges& mesh);

// The pieces of a closed surface that face inwards, and are not the wall of a hollow in another.
std::vector<const Piece*> find_inside_out(const HalfEdges& mesh, std::span<const Piece> shells);

}  // namespace lodchain::solid
