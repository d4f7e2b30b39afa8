#include "lodchain/cut/repair.hpp"

#include <map>
#include <set>

#include <meshoptimizer.h>

namespace lodchain {

namespace {

// For each triangle, whether it is one of a pair on the same three positions. Empty if none is.
std::vector<bool> find_doubles(const Joined& mesh, std::span<const uint32_t> first) {
  std::vector<std::array<uint32_t, 3>> keys(mesh.triangles());
  for (size_t i = 0; i < keys.size(); ++i) {
    const uint32_t a = first[mesh.indices[3 * i]], b = first[mesh.indices[3 * i + 1]],
                   c = first[mesh.indices[3 * i + 2]];
    keys[i] = {std::min({a, b, c}), a + b + c, std::max({a, b, c})};
  }
  std::vector<uint32_t> faces(keys.size());
  const size_t count =
      meshopt_generateVertexRemap(faces.data(), nullptr, keys.size(), keys.data(), keys.size(), sizeof(keys[0]));
  if (count == keys.size()) return {};
  std::vector<bool> is_double(keys.size());
  std::vector<uint32_t> single(count, no_index);
  for (uint32_t i = 0; i < keys.size(); ++i) {
    const uint32_t other = std::exchange(single[faces[i]], i);
    if (other == no_index) continue;
    is_double[i] = is_double[other] = true;
    single[faces[i]] = no_index;
  }
  return is_double;
}

// Clears the doubles that `before` had already. False if it is made of them, as a double-sided mesh is.
bool spare_old_doubles(const Joined& mesh, const Joined& before, std::vector<bool>& is_double) {
  const std::vector<bool> old = find_doubles(before, before.first_at_position());
  if (static_cast<size_t>(std::ranges::count(old, true)) > before.triangles() / 100) return false;
  std::set<std::pair<uint32_t, uint32_t>> origins;
  const auto origin_at = [](const Joined& joined, size_t corner) {
    const Origin origin = joined.origins[joined.indices[corner]];
    return std::pair(origin.part, origin.vertex);
  };
  for (size_t corner = 0; corner < 3 * old.size(); ++corner) {
    if (old[corner / 3]) origins.insert(origin_at(before, corner));
  }
  for (size_t corner = 0; corner < mesh.indices.size(); ++corner) {
    if (is_double[corner / 3] && origins.contains(origin_at(mesh, corner))) is_double[corner / 3] = false;
  }
  return true;
}

// The corners between the ends of their triangle's long edge, in slivers that do not face as all round them does.
std::vector<uint32_t> find_flipped(const Joined& mesh, std::span<const uint32_t> first) {
  const auto point = [&, scale = 1 / mesh.size()](size_t corner) {
    return mesh.position(mesh.indices[corner]) * scale;
  };
  std::vector<Vec3> normals(mesh.triangles()), round(first.size());
  for (size_t i = 0; i < normals.size(); ++i) {
    normals[i] = area_vector(point(3 * i), point(3 * i + 1), point(3 * i + 2));
    for (const uint32_t vertex : std::span(mesh.indices).subspan(3 * i, 3)) {
      round[first[vertex]] = round[first[vertex]] + normals[i];
    }
  }
  std::vector<uint32_t> apexes;
  for (uint32_t corner = 0; corner < mesh.indices.size(); ++corner) {
    const size_t next = next_corner(corner);
    const Vec3 normal = normals[corner / 3];
    const Vec3 ground = round[first[mesh.indices[corner]]] + round[first[mesh.indices[next]]];
    const float along = dot(normal, ground);
    if (along > 0 && along * along > 0.7F * dot(normal, normal) * dot(ground, ground)) continue;
    const Vec3 a = point(next) - point(corner), b = point(next_corner(next)) - point(corner);
    // A stouter triangle that faces its own way is a real bevel, unless it has turned over.
    if (dot(a, b) < (along > 0 ? -0.995F : -0.9F) * length(a) * length(b)) apexes.push_back(corner);
  }
  return apexes;
}

// Swaps each sliver's long edge for the other diagonal. One that only lines a border is marked to go.
void turn_flipped(Joined& mesh, std::span<const uint32_t> first, std::vector<bool>& goes) {
  const std::vector<uint32_t> apexes = find_flipped(mesh, first);
  if (apexes.empty()) return;
  std::vector<uint32_t>& v = mesh.indices;
  std::vector<bool> is_near(first.size()), is_done(first.size());
  for (const uint32_t apex : apexes) is_near[first[v[apex]]] = is_near[first[v[next_corner(apex)]]] = true;
  std::map<std::pair<uint32_t, uint32_t>, size_t> edges;
  for (size_t corner = 0; corner < v.size(); ++corner) {
    const uint32_t from = first[v[corner]], to = first[v[next_corner(corner)]];
    if (is_near[from] || is_near[to]) edges[{from, to}] = corner;
  }
  for (const uint32_t apex : apexes) {
    const size_t next = next_corner(apex), last = next_corner(next);
    const uint32_t a = v[apex], b = v[next], c = v[last];
    if (goes[apex / 3] || is_done[first[a]] || is_done[first[b]]) continue;
    const auto twin = edges.find({first[c], first[b]});
    const bool has_before = edges.contains({first[a], first[c]}), has_after = edges.contains({first[b], first[a]});
    const bool is_rim = twin == edges.end() ? has_before && has_after : !has_before && !has_after;
    goes[apex / 3] = is_rim && mesh.holds[b] != Hold::locked;
    if (is_rim || twin == edges.end()) continue;
    const size_t at_c = twin->second, at_b = next_corner(at_c);
    const uint32_t d = v[next_corner(at_b)];
    if (v[at_c] != c || v[at_b] != b || goes[at_c / 3] || first[a] == first[d]) continue;
    if (edges.contains({first[a], first[d]}) || edges.contains({first[d], first[a]})) continue;
    const auto normal = [&](uint32_t p, uint32_t q) {
      return unit_or(area_vector(mesh.position(p), mesh.position(q), mesh.position(d)), {});
    };
    if (dot(normal(a, b), normal(c, b)) < 0.5F || dot(normal(c, a), normal(c, b)) < 0.5F) continue;
    v[last] = d;
    v[at_b] = a;
    is_done[first[a]] = is_done[first[d]] = true;
  }
}

}  // namespace

bool repair(Joined& mesh, const Joined& before) {
  const std::vector<uint32_t> first = mesh.nodes();
  std::vector<bool> goes = find_doubles(mesh, first);
  if (!goes.empty() && !spare_old_doubles(mesh, before, goes)) return false;
  goes.resize(mesh.triangles());
  turn_flipped(mesh, first, goes);
  if (std::ranges::find(goes, true) == goes.end()) return true;
  size_t kept = 0;
  for (size_t corner = 0; corner < mesh.indices.size(); ++corner) {
    if (!goes[corner / 3]) mesh.indices[kept++] = mesh.indices[corner];
  }
  mesh.indices.resize(kept);
  mesh.drop_unused_vertices();
  // A sliver may have hidden another.
  return repair(mesh, before);
}

}  // namespace lodchain
