#pragma once

#include <numbers>

#include "lodchain/model.hpp"

namespace lodchain {

// A normal of length 0 takes that of a face at its vertex.
void fill_missing_normals(Mesh& mesh);

// The same triangles with normals: smooth, across UV seams too, but for creases, where vertices are split. By
// default those are edges sharper than 45 degrees. `origins` is always set.
Mesh with_normals(const Mesh& mesh, float crease_cosine = 1 / std::numbers::sqrt2_v<float>);

// How morph targets turn the normals of a mesh: as far as they turn the faces that share each.
class MorphNormals {
 public:
  // `mesh` has normals, and must outlive this.
  explicit MorphNormals(const Mesh& mesh);

  // What to add to each normal, for a target that adds `moves` to the positions.
  std::vector<Vec3> changes(std::span<const Vec3> moves) const;

 private:
  std::vector<Vec3> facings(std::span<const Vec3> moves) const;

  const Mesh& mesh_;
  std::vector<uint32_t> groups_;  // Vertices that differ only across a UV seam have the same.
  std::vector<Vec3> at_rest_;
};

}  // namespace lodchain
