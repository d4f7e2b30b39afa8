#include "lodchain/solid/watertight.hpp"

#include <fmt/core.h>

#include "lodchain/solid/surface.hpp"

namespace lodchain {

namespace {

using namespace solid;

size_t count_open_edges(const HalfEdges& mesh) {
  size_t count = 0;
  for_each_edge(mesh, [&](std::span<const uint32_t> edges) {
    ptrdiff_t balance = 0;
    for (const uint32_t edge : edges) {
      if (mesh.nodes[edge] != mesh.end_of(edge)) balance += mesh.nodes[edge] < mesh.end_of(edge) ? 1 : -1;
    }
    count += std::abs(balance);
  });
  return count;
}

}  // namespace

Closure check_closure(const Shape& shape, std::span<const uint32_t> parts) {
  HalfEdges mesh = gather(shape, parts).first;
  if (mesh.nodes.empty()) return {};
  const auto weld = [&](const std::vector<uint32_t>& first) {
    for (uint32_t& node : mesh.nodes) node = first[node];
  };
  weld(first_equal(mesh.points));
  Closure closure{count_open_edges(mesh)};

  const Tolerances tolerances(mesh.points);
  weld(first_within(mesh.points, tolerances.weld));
  std::vector<uint32_t> with_area;
  for (size_t i = 0; i < mesh.nodes.size(); i += 3) {
    const auto face = std::span(mesh.nodes).subspan(i).first<3>();
    closure.flat_faces += flat_corner(mesh.points, face, tolerances.flat) ? 1 : 0;
    if (is_triangle(face)) with_area.insert(with_area.end(), face.begin(), face.end());
  }
  mesh.nodes = std::move(with_area);
  closure.crowded_edges = pair_edges(mesh);
  if (closure.open_edges > 0) return closure;

  std::vector<Piece> shells = pieces_of(mesh);
  const auto is_flat = [&](const Piece& shell) { return std::abs(shell.thickness()) <= tolerances.flat; };
  closure.lacks_volume = std::erase_if(shells, is_flat) > 0;
  closure.is_inside_out = !find_inside_out(mesh, shells).empty();
  return closure;
}

std::string fault_of(const Closure& closure) {
  const auto has = [](size_t count, std::string_view thing, std::string_view fault) {
    return fmt::format("has {} {}{} {}", count, thing, count == 1 ? "" : "s", fault);
  };
  if (closure.open_edges > 0) return has(closure.open_edges, "edge", "at holes or flipped faces");
  if (closure.is_inside_out) return "is inside out, in whole or in part";
  if (closure.crowded_edges > 0) return has(closure.crowded_edges, "edge", "with more than two faces");
  if (closure.flat_faces > 0) return has(closure.flat_faces, "triangle", "without area");
  return closure.lacks_volume ? "has a piece without volume" : "";
}

}  // namespace lodchain
