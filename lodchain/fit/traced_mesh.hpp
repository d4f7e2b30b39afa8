#pragma once

#include "lodchain/cut/joined.hpp"
#include "lodchain/measure/scene.hpp"
#include "lodchain/triangle_tree.hpp"

namespace lodchain {

// A joined mesh in a frame's unit sphere, ready for rays. Mirrored parts are turned, so that every front faces out.
struct TracedMesh {
  struct Face {
    std::array<uint32_t, 3> vertices;
    uint32_t part;
    Vec3 normal;  // Of length 1, or else 0.
    float area;
  };

  TracedMesh(const Joined& mesh, const Model& model, const Frame& frame);

  // For each node, the lowest node that faces connect it with.
  std::vector<uint32_t> shells() const;
  // For the edge that starts at each corner of each face, the one that runs back along it, or `no_index`.
  std::vector<uint32_t> twins() const;
  // For each such edge, its length times how far the surface turns away there, which is
  // how much of the outline it makes over all views. Below 0 in a hollow.
  std::vector<float> ridges() const;
  uint32_t node_of(size_t face, size_t corner) const { return nodes[faces[face].vertices[corner]]; }

  std::vector<uint32_t> nodes;  // For each vertex, the first at its position.
  std::vector<Vec3> points;
  std::vector<Face> faces;
  std::vector<TriangleTree::Triangle> triangles;
  TriangleTree tree;
};

// The sphere round a mesh's box.
Frame frame_of(const Joined& mesh);

// Points that fill a triangle evenly, however many are taken: the weights of its second and third corners. M. Roberts,
// "The unreasonable effectiveness of quasirandom sequences", 2018.
inline Vec2 spread_in_triangle(uint32_t number) {
  const auto fraction = [&](uint32_t step) { return static_cast<float>((number * step) >> 8) * 0x1p-24F; };
  const float u = fraction(3242174889U), v = fraction(2447445414U);
  return u + v <= 1 ? Vec2{u, v} : Vec2{1 - u, 1 - v};
}

}  // namespace lodchain
