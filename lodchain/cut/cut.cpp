#include "lodchain/cut/cut.hpp"

#include <meshoptimizer.h>

#include "lodchain/cut/collapse.hpp"
#include "lodchain/cut/holds.hpp"
#include "lodchain/cut/repair.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace {

// meshoptimizer makes up for vertices that it cannot move by spoiling the rest. With fewer triangles for each than the
// first figure it is no use, and with fewer than the second the last halving is better done without it.
constexpr size_t least_per_knot = 10, ample_per_knot = 200;

void simplify(Joined& mesh, size_t triangles, double budget) {
  const Layout& layout = mesh.layout;
  std::vector<float> weights(layout.attributes.size());
  std::ranges::transform(layout.attributes, weights.begin(), &Attribute::weight);
  std::vector<uint8_t> flags(mesh.vertices());
  for (size_t i = 0; i < flags.size(); ++i) {
    if (mesh.holds[i] == Hold::seam) flags[i] = meshopt_SimplifyVertex_Protect;
    if (mesh.holds[i] == Hold::locked) flags[i] = meshopt_SimplifyVertex_Lock;
  }
  const size_t stride = layout.stride() * sizeof(float);
  mesh.indices.resize(meshopt_simplifyWithUpdate(
      mesh.indices.data(), mesh.indices.size(), mesh.rows.data(), mesh.vertices(), stride, mesh.rows.data() + 3, stride,
      weights.data(), weights.size(), flags.data(), 3 * triangles, static_cast<float>(std::min(budget, 1e6)),
      meshopt_SimplifyPermissive, nullptr));
  mesh.drop_unused_vertices();
  for (size_t i = 0; i < mesh.vertices(); ++i) {
    float* cell = mesh.row(i) + 3;
    for (size_t k = 0; k < weights.size(); ++k) {
      cell[k] = std::clamp(cell[k], layout.attributes[k].low, layout.attributes[k].high);
    }
  }
}

size_t count_parts(const Joined& mesh) {
  std::vector<bool> seen;
  for (const Origin origin : mesh.origins) {
    if (origin.part >= seen.size()) seen.resize(origin.part + 1);
    seen[origin.part] = true;
  }
  return std::ranges::count(seen, true);
}

// As far towards `triangles` as meshoptimizer does well, which for a mesh with few seams is all the way.
Joined cut_quickly(const Joined& mesh, size_t triangles, double budget) {
  const size_t knots = count_knots(mesh);
  const size_t goal =
      std::max({knots * ample_per_knot > triangles ? 2 * triangles : triangles, knots * least_per_knot, 4UZ});
  // A small part can collapse to nothing, and take its object or material along.
  for (size_t target = goal; target + (target > triangles ? target / 8 : 0) < mesh.triangles(); target *= 4) {
    Joined result = mesh;
    simplify(result, target, budget);
    if (!repair(result, mesh)) break;
    if (count_parts(result) == count_parts(mesh)) return result;
  }
  return mesh;
}

}  // namespace

Joined cut(const Joined& mesh, size_t triangles, double budget) {
  const PhaseTimer timer(Phase::cut);
  Joined result = cut_quickly(mesh, triangles, budget);
  collapse(result, triangles, budget, Rules::strict);
  return result;
}

Joined cut_to_cap(const Joined& mesh, size_t cap, double budget) {
  Joined result = cut(mesh, cap, budget);
  const PhaseTimer timer(Phase::cut);
  collapse(result, cap, 1e6, Rules::strict);
  collapse(result, cap, 1e6, Rules::none);
  // What is left over is a tangle of triangles that share all their corners.
  if (result.triangles() > cap && !result.has(Hold::locked)) {
    result.indices.resize(3 * cap);
    result.drop_unused_vertices();
  }
  return result;
}

}  // namespace lodchain
