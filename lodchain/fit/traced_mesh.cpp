#include "lodchain/fit/traced_mesh.hpp"

#include "lodchain/cut/join.hpp"
#include "lodchain/disjoint_sets.hpp"

namespace lodchain {

TracedMesh::TracedMesh(const Joined& mesh, const Model& model, const Frame& frame)
    : nodes(mesh.first_at_position()), points(mesh.vertices()), tree({}) {
  for (size_t i = 0; i < points.size(); ++i) {
    points[i] = ((mesh.position(i).as<double>() - frame.centre) * (1 / frame.radius)).as<float>();
  }
  std::vector<std::optional<bool>> is_mirrored(model.parts.size());
  for (size_t i = 0; i < mesh.triangles(); ++i) {
    const uint32_t part = mesh.part_of_triangle(i);
    if (!is_mirrored[part]) is_mirrored[part] = place_of(model, part).determinant() < 0;
    std::array corners{mesh.indices[3 * i], mesh.indices[3 * i + 1], mesh.indices[3 * i + 2]};
    if (is_mirrored[part] == true) std::swap(corners[1], corners[2]);
    triangles.push_back({points[corners[0]], points[corners[1]], points[corners[2]]});
    const Vec3 normal = area_vector(triangles.back());
    faces.push_back({corners, part, unit_or(normal, {}), length(normal) / 2});
  }
  tree = TriangleTree(triangles);
}

std::vector<uint32_t> TracedMesh::shells() const {
  DisjointSets sets(nodes.size());
  for (size_t face = 0; face < faces.size(); ++face) {
    for (size_t k = 1; k < 3; ++k) sets.unite(node_of(face, 0), node_of(face, k));
  }
  std::vector<uint32_t> roots(nodes.size());
  for (size_t i = 0; i < roots.size(); ++i) roots[i] = sets.root(nodes[i]);
  return roots;
}

Frame frame_of(const Joined& mesh) {
  Box box;
  for (size_t i = 0; i < mesh.vertices(); ++i) box.add(mesh.position(i).as<double>());
  return {box.centre(), std::max(length(box.high - box.low) / 2, 1e-30)};
}

}  // namespace lodchain
