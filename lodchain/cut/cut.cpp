#include "lodchain/cut/cut.hpp"

#include <numeric>
#include <utility>

#include <meshoptimizer.h>

#include "lodchain/cut/islands.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace {

constexpr double no_budget = std::numeric_limits<float>::max();
// A cut that ends this far over its target is held up by its seams.
constexpr double stalled = 1.3;

// Each is the weakest hold that a cut respects.
namespace Seams {
constexpr Hold keep = Hold::uv_seam, cross = Hold::part_seam, any = Hold::locked;
}

void simplify(Joined& mesh, size_t triangles, double budget, Hold seams, unsigned options = meshopt_SimplifyPrune) {
  const Layout& layout = mesh.layout;
  std::vector<float> weights;
  for (const Attribute& attribute : layout.attributes) weights.push_back(attribute.weight);
  std::vector<uint32_t> islands;
  if (seams != Seams::keep) {
    islands = find_islands(mesh);
    // The jump in UV from one island to the next is no measure of what a collapse costs.
    if (layout.uv != 0) weights[layout.uv - 3] = weights[layout.uv - 2] = 0;
  }
  std::vector<uint8_t> flags(mesh.vertices());
  std::ranges::transform(mesh.holds, flags.begin(), [&](Hold hold) {
    return hold == Hold::locked ? meshopt_SimplifyVertex_Lock : hold >= seams ? meshopt_SimplifyVertex_Protect : 0;
  });
  if (mesh.has(Hold::locked)) options = 0;
  const size_t stride = layout.stride() * sizeof(float);
  mesh.indices.resize(meshopt_simplifyWithUpdate(
      mesh.indices.data(), mesh.indices.size(), mesh.rows.data(), mesh.vertices(), stride, mesh.rows.data() + 3, stride,
      weights.data(), weights.size(), flags.data(), 3 * triangles, static_cast<float>(std::min(budget, no_budget)),
      options | meshopt_SimplifyPermissive, nullptr));
  if (seams != Seams::keep) keep_triangles_on_one_island(mesh, std::move(islands));
  mesh.drop_unused_vertices();
  for (size_t i = 0; i < mesh.vertices(); ++i) {
    float* cell = mesh.row(i) + 3;
    for (size_t k = 0; k < weights.size(); ++k) {
      cell[k] = std::clamp(cell[k], layout.attributes[k].low, layout.attributes[k].high);
    }
  }
}

// A part that a cut removed altogether gets its largest triangle back, so that its object and material live on.
void restore_lost_parts(Joined& mesh, const Joined& before) {
  size_t parts = 0;
  for (const Origin origin : before.origins) parts = std::max<size_t>(parts, origin.part + 1);
  std::vector<uint8_t> alive(parts);
  for (const Origin origin : mesh.origins) alive[origin.part] = 1;
  if (std::ranges::count(alive, 0) == 0) return;
  std::vector<uint32_t> largest(parts, no_index);
  for (size_t i = 0; i < before.triangles(); ++i) {
    const uint32_t part = before.part_of_triangle(i);
    if (!alive[part] && (largest[part] == no_index || before.area(i) > before.area(largest[part]))) largest[part] = i;
  }
  for (const uint32_t triangle : largest) {
    if (triangle == no_index) continue;
    for (size_t k = 0; k < 3; ++k) mesh.indices.push_back(mesh.copy_vertex(before, before.indices[3 * triangle + k]));
  }
}

// The last resort, for a tangle in which no edge can collapse. Each part's largest triangle goes first.
void keep_largest_triangles(Joined& mesh, size_t count) {
  std::vector<uint32_t> order(mesh.triangles());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t triangle) { return mesh.area(triangle); });
  std::vector<uint32_t> firsts, others;
  std::vector<uint8_t> seen;
  for (const uint32_t triangle : order) {
    const uint32_t part = mesh.part_of_triangle(triangle);
    if (part >= seen.size()) seen.resize(part + 1);
    (std::exchange(seen[part], 1) ? others : firsts).push_back(triangle);
  }
  firsts.insert(firsts.end(), others.begin(), others.end());
  firsts.resize(count);
  std::ranges::sort(firsts);
  for (size_t i = 0; i < 3 * count; ++i) mesh.indices[i] = mesh.indices[3 * firsts[i / 3] + i % 3];
  mesh.indices.resize(3 * count);
  mesh.drop_unused_vertices();
}

bool has_seams(const Joined& mesh) {
  return mesh.has(Hold::uv_seam);
}

// Cuts again for as long as the parts that come back take the result over the cap.
Joined cut_with_room_for_parts(const Joined& mesh, size_t cap, double budget, Hold seams, unsigned options) {
  for (size_t target = cap, tries = 1;; ++tries) {
    Joined result = mesh;
    simplify(result, target, budget, seams, options);
    const bool reached = result.triangles() <= target;
    restore_lost_parts(result, mesh);
    if (!reached || result.triangles() <= cap || tries == 4) return result;
    target -= std::min(target, tries * (result.triangles() - cap));
  }
}

}  // namespace

Joined cut(const Joined& mesh, size_t triangles, double budget) {
  const PhaseTimer timer(Phase::cut);
  Joined result = mesh;
  simplify(result, triangles, budget, Seams::keep);
  if (result.triangles() > stalled * triangles && has_seams(mesh)) {
    result = mesh;
    simplify(result, triangles, budget, Seams::cross);
  }
  restore_lost_parts(result, mesh);
  return result;
}

Joined cut_to_cap(const Joined& mesh, size_t cap, double budget) {
  const PhaseTimer timer(Phase::cut);
  Joined result = cut_with_room_for_parts(mesh, cap, budget, Seams::keep, meshopt_SimplifyPrune);
  // Pruning takes all pieces of one size at once, which may be all there is.
  if (result.triangles() < cap / 2) result = cut_with_room_for_parts(mesh, cap, budget, Seams::keep, 0);
  if (result.triangles() > cap && has_seams(mesh)) result = cut_with_room_for_parts(mesh, cap, budget, Seams::cross, 0);
  if (result.triangles() > cap) result = cut_with_room_for_parts(result, cap, no_budget, Seams::any, 0);
  if (result.triangles() > cap && result.has(Hold::locked)) return result;
  if (result.triangles() > cap) keep_largest_triangles(result, cap);
  return result;
}

}  // namespace lodchain
