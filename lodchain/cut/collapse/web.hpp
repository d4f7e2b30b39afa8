#pragma once

#include "lodchain/cut/collapse/quadric.hpp"
#include "lodchain/cut/joined.hpp"

namespace lodchain {

// One triangle round a node: its corner there, and its other two nodes in order.
struct Blade {
  uint32_t corner, next, last;

  bool has(uint32_t node) const { return next == node || last == node; }
};

using Fan = std::vector<Blade>;

// All the vertices at one position. It has the number of the first.
struct Node {
  Quadric quadric;  // The faces, borders and seams that it stands for.
  Vec3 point{};     // In a mesh of size 1.
  uint32_t first_corner = no_index, triangles = 0;
  bool is_on_border = false, has_grown = false;
};

// A joined mesh's triangles by the positions that they connect, kept up while edges collapse.
struct Web {
  explicit Web(Joined& joined);

  void gather(uint32_t node, Fan& fan);
  Vec3 point(uint32_t node) const { return nodes[node].point; }
  Vec3 area_vector_of(Vec3 apex, Blade blade) const { return area_vector(apex, point(blade.next), point(blade.last)); }
  // The triangle's vertex at its node `node`, which is not the blade's own.
  uint32_t vertex_at(Blade blade, uint32_t node) const {
    const size_t next = next_corner(blade.corner);
    return mesh.indices[blade.next == node ? next : next_corner(next)];
  }

  void remove(uint32_t triangle);
  // Hands the triangles of `fan` that are left to `node`.
  void attach(const Fan& fan, uint32_t node);
  // Leaves the mesh with the triangles that are left, and its vertices where their nodes are.
  void finish();

  Joined& mesh;
  float size;
  Vec3 centre;                      // Any point of the mesh: floats are finest near it.
  std::vector<uint32_t> node_at;    // For each corner.
  std::vector<uint32_t> following;  // For each corner, the next at its node.
  std::vector<Node> nodes;
  std::vector<Vec3> facing;  // For each triangle, its unit normal before the cut.
  std::vector<uint8_t> is_gone;
  std::vector<uint32_t> triangles_of_part;
  std::vector<uint8_t> is_closed;  // For each part, whether it has no open edge.
  bool has_locks;
  size_t triangles = 0;

 private:
  void link(uint32_t corner, uint32_t node);
  void weigh_edges(uint32_t node, Fan& fan);
};

}  // namespace lodchain
