#pragma once

#include "lodchain/cut/collapse/quadric.hpp"
#include "lodchain/cut/joined.hpp"

namespace lodchain {

// An edge that leaves a node, with its triangle: the corner at the node, and the other two nodes in order.
struct HalfEdge {
  uint32_t corner, next, last;

  bool has(uint32_t node) const { return next == node || last == node; }
};

using Fan = std::span<const HalfEdge>;

// All the vertices at one position. Nodes are in the order of their first vertices.
struct Node {
  // Its half-edges are those from `first` to `end`, with any that have gone since the last look. From `room` it may
  // grow.
  uint32_t room = 0, first = 0, end = 0;
  uint32_t triangles = 0;
  uint32_t vertex = 0;  // The first.
  bool is_locked = false, is_on_border = false, has_grown = false;
};

// A joined mesh's triangles by the positions that they connect, kept up while edges collapse.
struct Connectivity {
  explicit Connectivity(Joined& joined);

  // Valid until the next collapse.
  Fan fan_of(uint32_t index) {
    const Node& node = nodes[index];
    if (node.end - node.first != node.triangles) close_up(nodes[index], node.end);
    return {half_edges.data() + node.first, node.triangles};
  }
  Vec3 point(uint32_t node) const { return points[node]; }
  Vec3 area_vector_of(Vec3 apex, HalfEdge half_edge) const {
    return area_vector(apex, point(half_edge.next), point(half_edge.last));
  }
  // The triangle's vertex at its node `node`, which is not the half-edge's own.
  uint32_t vertex_at(HalfEdge half_edge, uint32_t node) const {
    const size_t next = next_corner(half_edge.corner);
    return mesh.indices[half_edge.next == node ? next : next_corner(next)];
  }

  void remove(uint32_t triangle);
  // Hands the triangles that are left at `from` to `to`.
  void attach(uint32_t from, uint32_t to);
  // Leaves the mesh with the triangles that are left, and its vertices where their nodes are.
  void finish();

  Joined& mesh;
  float size;
  Vec3 centre;                         // Any point of the mesh: floats are finest near it.
  std::vector<uint32_t> node_at;       // For each corner.
  std::vector<uint32_t> half_edge_at;  // For each corner.
  std::vector<HalfEdge> half_edges;    // One that has gone has no corner.
  std::vector<Node> nodes;
  std::vector<Vec3> points;       // For each node, in a mesh of size 1.
  std::vector<Quadric> quadrics;  // For each node, the faces, borders and seams that it stands for.
  std::vector<Vec3> facing;       // For each triangle, its unit normal before the cut.
  std::vector<uint32_t> part_of;  // For each triangle.
  std::vector<uint8_t> is_gone;
  std::vector<uint32_t> triangles_of_part;
  std::vector<uint8_t> is_closed;  // For each part, whether it has no open edge.
  bool has_locks;
  size_t triangles = 0;

 private:
  // What keeps an edge on its course.
  enum class Crease : uint8_t { none, seam, fold, rim, border };

  void list_half_edges();
  void weigh_faces();
  bool is_rim(uint32_t node, HalfEdge half_edge, Vec3 normal) const;
  void find_creases(uint32_t node, std::vector<HalfEdge>& sorted, std::span<Crease> creases) const;
  void weigh_edge(uint32_t corner, Crease crease);
  void prepend(Node& node, HalfEdge half_edge);
  void close_up(Node& node, uint32_t end);
};

}  // namespace lodchain
