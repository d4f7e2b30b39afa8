#include "lodchain/cut/holds.hpp"

#include <map>

#include <meshoptimizer.h>

#include "lodchain/cut/join.hpp"

namespace lodchain {

namespace {

// Gives the vertices at each position the strongest hold among them.
void share_holds(Joined& mesh, std::span<const uint32_t> first) {
  for (size_t i = 0; i < first.size(); ++i) mesh.holds[first[i]] = std::max(mesh.holds[first[i]], mesh.holds[i]);
  for (size_t i = 0; i < first.size(); ++i) mesh.holds[i] = mesh.holds[first[i]];
}

}  // namespace

// Round a closed node the same neighbours come before it as after, so their hashes cancel.
std::vector<bool> find_open(const Joined& mesh, std::span<const uint32_t> nodes) {
  const auto hash = [](uint64_t node) {
    node = (node + 1) * 0x9e3779b97f4a7c15;
    return (node ^ node >> 29) * 0xbf58476d1ce4e5b9;
  };
  std::vector<uint64_t> balance(nodes.size());
  for (size_t corner = 0; corner < mesh.indices.size(); ++corner) {
    const uint32_t from = nodes[mesh.indices[corner]], to = nodes[mesh.indices[next_corner(corner)]];
    balance[from] += hash(to);
    balance[to] -= hash(from);
  }
  return {balance.begin(), balance.end()};
}

void part_touching_objects(Joined& mesh, const Model& model) {
  if (model.objects.size() == 1) return;
  const std::vector<uint32_t> first = mesh.first_at_position();
  std::vector<std::array<uint32_t, 2>> keys(mesh.vertices());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = {first[i], model.parts[mesh.origins[i].part].object};
  std::vector<uint32_t> nodes(keys.size());
  meshopt_generateVertexRemap(nodes.data(), nullptr, keys.size(), keys.data(), keys.size(), sizeof(keys[0]));
  const std::vector<bool> is_open = find_open(mesh, nodes);

  // Step 0 is for the objects that are open at a position, or else for the first one there.
  std::vector<uint32_t> steps_taken(keys.size()), steps(keys.size(), no_index);
  for (size_t i = 0; i < keys.size(); ++i) steps_taken[first[i]] |= is_open[nodes[i]] ? 1 : 0;
  const float size = mesh.size();
  for (size_t i = 0; i < keys.size(); ++i) {
    if (is_open[nodes[i]]) continue;
    uint32_t& step = steps[nodes[i]];
    if (step == no_index) step = steps_taken[first[i]]++;
    float& x = mesh.row(i)[0];
    x += static_cast<float>(step) * std::max(size, std::abs(x)) * 0x1p-21F;
  }
}

void hold_seams(Joined& mesh) {
  const std::vector<uint32_t> first = mesh.first_at_position();
  for (size_t i = 0; i < first.size(); ++i) {
    if (!mesh.is_alike(i, first[i])) mesh.holds[i] = std::max(mesh.holds[i], Hold::seam);
  }
  share_holds(mesh, first);
}

size_t count_knots(const Joined& mesh) {
  if (mesh.is_bare()) return 0;
  const std::vector<uint32_t> first = mesh.nodes();
  const std::vector<bool> is_open = find_open(mesh, first);
  std::vector<uint32_t> wedges(first.size());
  for (const uint32_t node : first) ++wedges[node];
  size_t knots = 0;
  for (size_t node = 0; node < first.size(); ++node) {
    const bool is_seam_at_border = is_open[node] && wedges[node] > 1;
    const bool is_fork = wedges[node] > 2 && mesh.holds[node] == Hold::seam;
    if (is_seam_at_border || is_fork) ++knots;
  }
  return knots;
}

void lock_borders(Joined& mesh) {
  const std::vector<uint32_t> first = mesh.first_at_position();
  const std::vector<bool> is_open = find_open(mesh, first);
  for (size_t i = 0; i < first.size(); ++i) {
    if (is_open[first[i]]) mesh.holds[i] = Hold::locked;
  }
}

Contacts::Contacts(const Model& model) : model_(model), boxes_(model.parts.size()) {
  for (uint32_t part = 0; part < boxes_.size(); ++part) {
    if (model.is_helper(part)) continue;
    const Transform place = place_of(model, part);
    for (const Vec3 position : model.shape[part].positions) boxes_[part].add(place(position));
  }
}

void Contacts::lock(Joined& mesh, std::span<const uint32_t> parts) const {
  // Only an open edge can come away from what it meets. Objects have transforms of their own, so positions that were
  // one in the modeller may differ in their last bits.
  const double reach = mesh.size() * 1e-5;
  if (reach <= 0) return;
  const auto cell_of = [&](Vec3d p) {
    return std::array{std::floor(p.x / reach), std::floor(p.y / reach), std::floor(p.z / reach)};
  };
  const std::vector<uint32_t> first = mesh.first_at_position();
  const std::vector<bool> is_open = find_open(mesh, first);
  std::multimap<std::array<double, 3>, uint32_t> near;
  Box box;
  for (uint32_t i = 0; i < first.size(); ++i) {
    for (int corner = 0; is_open[i] && corner < 8; ++corner) {
      const auto side = [&](int bit) { return (corner & bit) != 0 ? reach / 2 : -reach / 2; };
      const Vec3d point = mesh.position(i).as<double>() + Vec3d{side(1), side(2), side(4)};
      near.emplace(cell_of(point), i);
      box.add(point);
    }
  }
  for (uint32_t part = 0; part < boxes_.size(); ++part) {
    if (!box.is_near(boxes_[part], reach) || std::ranges::binary_search(parts, part)) continue;
    const Transform place = place_of(model_, part);
    for (const Vec3 position : model_.shape[part].positions) {
      const Vec3d p = place(position);
      if (p.x < box.low.x || p.x > box.high.x || p.z < box.low.z || p.z > box.high.z) continue;
      for (auto [at, end] = near.equal_range(cell_of(p)); at != end; ++at) mesh.holds[at->second] = Hold::locked;
    }
  }
  share_holds(mesh, first);
}

}  // namespace lodchain
