#include "lodchain/cut/collapse/connectivity.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include "lodchain/cut/holds.hpp"

namespace lodchain {

namespace {

// Beside a face's, for each unit of length. A border that moves may uncover the inside of the model.
constexpr double border_weight = 4;
constexpr double fold_weight = 1;
constexpr double seam_weight = 0.5;
// At a rim, the product of the faces' normals is under the first figure, or within the second with a wall of at most
// this width by length.
constexpr float back_to_back = -0.95F, upright = 0.5F, widest_rim = 0.05F;

}  // namespace

Connectivity::Connectivity(Joined& joined)
    : mesh(joined),
      size(std::max(joined.size(), std::numeric_limits<float>::min())),
      centre(joined.position(0)),
      node_at(joined.indices.size()),
      half_edge_at(joined.indices.size()),
      facing(joined.triangles()),
      part_of(joined.triangles()),
      is_gone(joined.triangles(), 1),
      has_locks(joined.has(Hold::locked)) {
  std::vector<uint32_t> node_of = mesh.first_at_position();
  nodes.reserve(node_of.size());
  points.reserve(node_of.size());
  for (uint32_t i = 0; i < node_of.size(); ++i) {
    if (node_of[i] != i) {
      node_of[i] = node_of[node_of[i]];
      continue;
    }
    node_of[i] = nodes.size();
    nodes.push_back({.vertex = i, .is_locked = mesh.holds[i] == Hold::locked});
    points.push_back((mesh.position(i) - centre) * (1 / size));
  }
  triangles_of_part.resize(std::ranges::max(mesh.origins, {}, &Origin::part).part + 1);
  is_closed.resize(triangles_of_part.size(), 1);
  for (uint32_t triangle = 0; triangle < mesh.triangles(); ++triangle) {
    uint32_t* ends = &node_at[size_t{3} * triangle];
    for (uint32_t k = 0; k < 3; ++k) ends[k] = node_of[mesh.indices[3 * triangle + k]];
    if (ends[0] == ends[1] || ends[1] == ends[2] || ends[2] == ends[0]) continue;
    is_gone[triangle] = 0;
    ++triangles;
    part_of[triangle] = mesh.part_of_triangle(triangle);
    ++triangles_of_part[part_of[triangle]];
    for (uint32_t k = 0; k < 3; ++k) ++nodes[ends[k]].triangles;
  }
  tbb::parallel_invoke([&] { list_half_edges(); }, [&] { weigh_faces(); });
  std::vector<Crease> creases(node_at.size());
  tbb::parallel_for(tbb::blocked_range<uint32_t>(0, nodes.size(), 512), [&](const auto& range) {
    std::vector<HalfEdge> sorted;
    for (uint32_t node = range.begin(); node < range.end(); ++node) find_creases(node, sorted, creases);
  });
  for (uint32_t corner = 0; corner < creases.size(); ++corner) {
    if (creases[corner] != Crease::none) weigh_edge(corner, creases[corner]);
  }
}

void Connectivity::list_half_edges() {
  uint32_t end = 0;
  for (Node& node : nodes) {
    node.room = end;
    node.first = node.end = end += node.triangles;
  }
  half_edges.reserve(size_t{3} * end);
  half_edges.resize(end);
  for (uint32_t i = 0; i < node_at.size(); i += 3) {
    if (is_gone[i / 3] != 0) continue;
    const uint32_t a = node_at[i], b = node_at[i + 1], c = node_at[i + 2];
    prepend(nodes[a], {i, b, c});
    prepend(nodes[b], {i + 1, c, a});
    prepend(nodes[c], {i + 2, a, b});
  }
}

void Connectivity::weigh_faces() {
  quadrics.resize(points.size());
  for (size_t triangle = 0; triangle < facing.size(); ++triangle) {
    if (is_gone[triangle] != 0) continue;
    const uint32_t* ends = &node_at[3 * triangle];
    const Vec3 normal = area_vector(point(ends[0]), point(ends[1]), point(ends[2]));
    // A triangle without height, as along a T-junction, faces wherever rounding makes it.
    const float reach = length(point(ends[1]) - point(ends[0])) + length(point(ends[2]) - point(ends[0]));
    if (length(normal) > 1e-6F * reach) facing[triangle] = unit_or(normal, {});
    // By length and not by area, so that half_edges and poles count beside walls.
    const Quadric plane = Quadric::of_plane(facing[triangle], point(ends[0]), std::sqrt(length(normal)));
    for (uint32_t k = 0; k < 3; ++k) quadrics[ends[k]].add(plane);
  }
}

// Whether a thin piece, such as a letter, ends where a face with this normal meets the half_edge. The half_edge is then
// its back, or a wall with too little area to hold the outline.
bool Connectivity::is_rim(uint32_t node, HalfEdge half_edge, Vec3 normal) const {
  const Vec3 own = facing[half_edge.corner / 3];
  const float cosine = dot(own, normal);
  if (std::abs(cosine) > upright || own == Vec3{}) return cosine < back_to_back;
  const Vec3 edge = point(half_edge.last) - point(node);
  return length(area_vector_of(point(node), half_edge)) < widest_rim * dot(edge, edge);
}

// Of the edges that leave `node`. `sorted` is scratch space.
void Connectivity::find_creases(uint32_t node, std::vector<HalfEdge>& sorted, std::span<Crease> creases) const {
  const Fan fan(half_edges.data() + nodes[node].first, nodes[node].triangles);
  const bool is_wide = fan.size() > widest_fan;
  if (is_wide) {
    sorted.assign(fan.begin(), fan.end());
    std::ranges::sort(sorted, {}, &HalfEdge::last);
  }
  for (const HalfEdge half_edge : fan) {
    // The faces that run back along the edge: how many, and the first two.
    std::array<const HalfEdge*, 4> found{};
    size_t count = 0;
    for (const HalfEdge& other :
         is_wide ? Fan(std::ranges::equal_range(sorted, half_edge.next, {}, &HalfEdge::last)) : fan) {
      found[count] = &other;
      count += other.last == half_edge.next ? 1 : 0;
      if (count > 2) break;
    }
    const std::span twins(found.data(), count);
    const Vec3 normal = facing[half_edge.corner / 3];
    if (twins.size() == 1 && is_rim(node, *twins[0], normal)) {
      creases[half_edge.corner] = Crease::rim;
      continue;
    }
    const auto runs_on = [&](const HalfEdge* twin) { return dot(normal, facing[twin->corner / 3]) > folded; };
    const auto is_seamless = [&](const HalfEdge* twin) {
      return runs_on(twin) && mesh.is_alike(mesh.indices[half_edge.corner], mesh.indices[twin->corner]) &&
             mesh.is_alike(vertex_at(half_edge, half_edge.next), vertex_at(*twin, half_edge.next));
    };
    // A two-sided face meets its own back as well as its neighbour.
    const bool is_simple = twins.size() <= 2;
    if (is_simple && std::ranges::any_of(twins, is_seamless)) continue;
    const bool is_seam = is_simple && std::ranges::any_of(twins, runs_on);
    creases[half_edge.corner] = twins.empty() ? Crease::border : is_seam ? Crease::seam : Crease::fold;
  }
}

// Gives the edge a plane upright on it.
void Connectivity::weigh_edge(uint32_t corner, Crease crease) {
  const uint32_t from = node_at[corner], to = node_at[next_corner(corner)];
  const double weight = crease == Crease::seam ? seam_weight : crease == Crease::fold ? fold_weight : border_weight;
  if (crease == Crease::border) {
    nodes[from].is_on_border = nodes[to].is_on_border = true;
    is_closed[part_of[corner / 3]] = 0;
  }
  const Vec3 edge = point(to) - point(from), normal = unit_or(cross(edge, facing[corner / 3]), {});
  const Quadric plane = Quadric::of_plane(normal, point(from), weight * length(edge));
  quadrics[from].add(plane);
  quadrics[to].add(plane);
}

void Connectivity::prepend(Node& node, HalfEdge half_edge) {
  half_edges[half_edge_at[half_edge.corner] = --node.first] = half_edge;
}

// Drops the half_edges that have gone, and moves the others to just before `end`.
void Connectivity::close_up(Node& node, uint32_t end) {
  const uint32_t first = std::exchange(node.first, end);
  for (uint32_t i = std::exchange(node.end, end); i > first; --i) {
    if (half_edges[i - 1].corner != no_index) prepend(node, half_edges[i - 1]);
  }
}

void Connectivity::remove(uint32_t triangle) {
  is_gone[triangle] = 1;
  --triangles;
  --triangles_of_part[part_of[triangle]];
  for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; ++corner) {
    --nodes[node_at[corner]].triangles;
    half_edges[half_edge_at[corner]].corner = no_index;
  }
}

void Connectivity::attach(uint32_t from, uint32_t to) {
  const Node old = nodes[from];
  nodes[from].first = old.end;
  nodes[from].triangles = 0;
  Node& node = nodes[to];
  if (node.first - node.room < old.triangles) {
    // It moves to the end with room to spare, so that a hub need not move at every collapse.
    node.room = half_edges.size();
    half_edges.resize(half_edges.size() + (node.triangles + old.triangles) * size_t{3} / 2);
    close_up(node, half_edges.size());
  }
  for (uint32_t i = old.first; i < old.end; ++i) {
    const HalfEdge half_edge = half_edges[i];
    if (half_edge.corner == no_index) continue;
    prepend(node, half_edge);
    const size_t next = next_corner(half_edge.corner);
    node_at[half_edge.corner] = half_edges[half_edge_at[next]].last = half_edges[half_edge_at[next_corner(next)]].next =
        to;
  }
  node.triangles += old.triangles;
  node.is_on_border |= old.is_on_border;
  node.has_grown = true;
  quadrics[to].add(quadrics[from]);
}

void Connectivity::finish() {
  size_t kept = 0;
  for (size_t corner = 0; corner < node_at.size(); ++corner) {
    if (is_gone[corner / 3] != 0) continue;
    const uint32_t node = node_at[corner], vertex = mesh.indices[corner];
    const uint32_t first = nodes[node].vertex;
    const bool stays = !nodes[node].has_grown || nodes[node].is_locked;
    mesh.move(vertex, stays ? mesh.position(first) : centre + point(node) * size);
    if (stays) mesh.holds[vertex] = std::max(mesh.holds[vertex], mesh.holds[first]);
    mesh.indices[kept++] = vertex;
  }
  mesh.indices.resize(kept);
  mesh.drop_unused_vertices();
  hold_seams(mesh, mesh.first_at_position());
}

}  // namespace lodchain
