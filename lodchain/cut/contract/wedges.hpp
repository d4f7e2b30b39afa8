// The attributes of a mesh whose edges contract: Hoppe, "New quadric metric for simplifying meshes with appearance
// attributes", 1999. A wedge is one of the vertices at a position, and the first of them is the position's node.
#pragma once

#include "lodchain/cut/contract/fans.hpp"
#include "lodchain/cut/contract/merger.hpp"
#include "lodchain/cut/joined.hpp"

namespace lodchain {

// Each wedge holds the linear function that best fits the attributes of the faces that it stands for. What no linear
// function fits goes into its position's quadric, so the planning of mergers need not know of attributes.
class Wedges {
 public:
  // `points` has each vertex's position in a mesh of size 1.
  Wedges(Joined& mesh, std::span<const Vec3> points, std::span<const uint32_t> nodes);

  // The face at `corner`, whose corners have the quadrics `quadrics`.
  void add_face(size_t corner, const std::array<VertexQuadric*, 3>& quadrics);
  // Whether a node may have other wedges than itself.
  bool is_split(uint32_t node) const { return is_split_[node]; }
  bool is_seam(const Fans& fans, uint32_t from, uint32_t to) const;
  // Wedges that share a triangle on the edge become one. The others travel along, each in its own island. `quadric` is
  // at the point where the ends meet. False, with nothing changed, if that would join two islands.
  bool merge(const Fans& fans, Edge edge, VertexQuadric& quadric);
  uint32_t present(uint32_t wedge) const { return becomes_[wedge]; }
  // Writes the attributes that the wedge has at `point` into the mesh.
  void settle(uint32_t wedge, Vec3 point);

 private:
  // A wedge's first holds a point and an area. Each further one holds an attribute's gradient, and its value there.
  struct alignas(16) Term {
    Vec3 vector;
    float scalar;
  };

  // The wedges at an edge's ends, in each triangle on it. More than two triangles count as three.
  struct Sides {
    std::array<Edge, 3> wedges;
    size_t count = 0;
  };

  Sides sides_of(const Fans& fans, Edge edge) const;
  void merge_fits(Edge wedges, VertexQuadric& quadric);
  Term* fit_of(uint32_t wedge) { return &terms_[wedge * (weights_.size() + 1)]; }

  Joined& mesh_;
  std::vector<float> weights_;  // Squared.
  std::vector<Term> terms_;
  std::vector<uint32_t> becomes_;
  std::vector<bool> is_split_;
};

}  // namespace lodchain
