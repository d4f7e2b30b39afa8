#include "lodchain/cut/islands.hpp"

#include <numeric>
#include <unordered_map>

#include <meshoptimizer.h>

namespace lodchain {

namespace {

// Bones and morphs must move the copy as they do the vertex at its position, or a pose would open a crack.
void move_with(Joined& mesh, uint32_t copy, uint32_t vertex) {
  const size_t motion = mesh.layout.motion;
  if (motion == 0) return;
  mesh.origins[copy] = mesh.origins[vertex];
  std::copy_n(mesh.row(vertex) + motion, mesh.layout.stride() - motion, mesh.row(copy) + motion);
}

}  // namespace

std::vector<uint32_t> find_islands(const Joined& mesh) {
  struct Key {
    uint32_t position, part;
    Vec2 uv;
  };
  const std::vector<uint32_t> first = mesh.first_at_position();
  std::vector<Key> keys(mesh.vertices());
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = {first[i], mesh.origins[i].part, mesh.uv(i)};
  }
  // Vertices that differ only in normal or colour are one node.
  std::vector<uint32_t> nodes(keys.size());
  std::vector<uint32_t> parents(
      meshopt_generateVertexRemap(nodes.data(), nullptr, keys.size(), keys.data(), keys.size(), sizeof(Key)));
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](uint32_t node) {
    while (parents[node] != node) node = parents[node] = parents[parents[node]];
    return node;
  };
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const uint32_t island = root(nodes[mesh.indices[i]]);
    for (size_t k = 1; k < 3; ++k) parents[root(nodes[mesh.indices[i + k]])] = island;
  }
  for (uint32_t& node : nodes) node = root(node);
  return nodes;
}

void keep_triangles_on_one_island(Joined& mesh, std::vector<uint32_t> islands) {
  const std::vector<uint32_t> first = mesh.first_at_position();
  const auto key = [&](uint32_t vertex, uint32_t island) { return uint64_t{first[vertex]} << 32 | island; };
  std::unordered_map<uint64_t, uint32_t> vertex_at;
  for (const uint32_t vertex : mesh.indices) vertex_at.try_emplace(key(vertex, islands[vertex]), vertex);

  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const std::span corners(&mesh.indices[i], 3);
    const uint32_t anchor = islands[corners[1]] == islands[corners[2]] ? corners[1] : corners[0];
    const uint32_t island = islands[anchor];
    for (uint32_t& corner : corners) {
      if (islands[corner] == island) continue;
      const auto [found, is_new] = vertex_at.try_emplace(key(corner, island), mesh.vertices());
      if (is_new) {
        // The island's edge is stretched to reach the corner.
        const uint32_t copy = mesh.copy_vertex(mesh, anchor);
        mesh.move(copy, mesh.position(corner));
        mesh.holds[copy] = std::max(mesh.holds[corner], Hold::uv_seam);
        if (mesh.origins[corner].part == mesh.origins[anchor].part) move_with(mesh, copy, corner);
      }
      corner = found->second;
    }
  }
}

}  // namespace lodchain
