// Gueziec and others, "Cutting and stitching: converting sets of polygons to manifold surfaces", 2001.
#include "lodchain/solid/half_edges.hpp"

#include <numeric>
#include <tuple>
#include <utility>

namespace lodchain::solid {

namespace {

// Weighing every pair takes time by the square of the faces at an edge.
constexpr size_t most_weighed = 16;
constexpr double most_overlap = 500;

// How far `other`'s face is turned from `edge`'s, through the back of that one: from 0 to 4 for a full turn.
float turn_between(const HalfEdges& mesh, uint32_t edge, uint32_t other) {
  const Vec3 from = mesh.points[mesh.nodes[edge]], along = unit_or(mesh.points[mesh.end_of(edge)] - from, {});
  const auto normal_of = [&](uint32_t of) { return unit_or(cross(along, mesh.points[mesh.apex_of(of)] - from), {}); };
  const Vec3 first = normal_of(edge), second = normal_of(other);
  return dot(cross(second, first), along) > 1e-4F ? 1 - dot(first, second) : 3 + dot(first, second);
}

// Faces of one piece come first. Then an even number pair off round the solid wedges between them, and an odd number
// are a smooth surface with a fin.
void pair_best(HalfEdges& mesh, std::span<const uint32_t> edges, std::span<const uint32_t> pieces,
               const std::vector<bool>& kinds) {
  std::vector<std::tuple<bool, float, uint32_t, uint32_t>> pairs;
  for (const uint32_t a : edges) {
    for (const uint32_t b : edges) {
      if (mesh.nodes[a] >= mesh.nodes[b] || (!kinds.empty() && kinds[a / 3] != kinds[b / 3])) continue;
      const float turn = turn_between(mesh, a, b);
      pairs.emplace_back(pieces[a / 3] != pieces[b / 3], edges.size() % 2 == 0 ? turn : std::abs(turn - 2), a, b);
    }
  }
  std::ranges::sort(pairs);
  for (const auto& [is_foreign, cost, a, b] : pairs) {
    if (mesh.twins[a] == no_index && mesh.twins[b] == no_index) mesh.pair(a, b);
  }
}

void pair_in_order(HalfEdges& mesh, std::span<const uint32_t> edges) {
  std::array<std::vector<uint32_t>, 2> ways;
  for (const uint32_t edge : edges) ways[mesh.nodes[edge] < mesh.end_of(edge) ? 0 : 1].push_back(edge);
  for (size_t i = 0; i < std::min(ways[0].size(), ways[1].size()); ++i) mesh.pair(ways[0][i], ways[1][i]);
}

// The next corner round the same node, or `no_index` at a border.
uint32_t next_in_fan(const HalfEdges& mesh, uint32_t corner) {
  return mesh.twins[previous_corner(corner)];
}

void set_fan(HalfEdges& mesh, uint32_t first, uint32_t node) {
  uint32_t corner = first;
  do {
    mesh.nodes[corner] = node;
    corner = next_in_fan(mesh, corner);
  } while (corner != first && corner != no_index);
}

// The winding number of the other shells, along a ray that meets no more of the shell where it starts.
int winding_at(const TriangleTree& tree, Vec3 from, Vec3 direction, std::span<const uint32_t> own_faces) {
  int winding = 0;
  tree.any_hit(from, direction, std::numeric_limits<float>::max(), [&](const TriangleTree::Hit& hit) {
    if (!std::ranges::binary_search(own_faces, hit.triangle)) winding += hit.is_front ? -1 : 1;
    return false;
  });
  return winding;
}

bool is_enclosed(const HalfEdges& mesh, const TriangleTree& tree, const Piece& shell) {
  std::vector<uint32_t> faces = shell.faces;
  std::ranges::sort(faces);
  // The corners of a tetrahedron, askew so as to miss the edges of regular meshes.
  constexpr std::array<Vec3, 4> directions{
      {{0.61F, 0.53F, 0.59F}, {0.57F, -0.63F, -0.52F}, {-0.54F, 0.58F, -0.61F}, {-0.62F, -0.55F, 0.56F}}};
  return std::ranges::all_of(directions, [&](Vec3 direction) {
    Vec3 farthest = mesh.triangle(faces[0])[0];
    for (const uint32_t face : faces) {
      for (const Vec3 point : mesh.triangle(face)) {
        if (dot(point - farthest, direction) > 0) farthest = point;
      }
    }
    return winding_at(tree, farthest, unit_or(direction, {}), faces) > 0;
  });
}

}  // namespace

void for_each_edge(const HalfEdges& mesh, const std::function<void(std::span<const uint32_t>)>& visit) {
  const auto low = [&](uint32_t edge) { return std::min(mesh.nodes[edge], mesh.end_of(edge)); };
  const auto high = [&](uint32_t edge) { return std::max(mesh.nodes[edge], mesh.end_of(edge)); };
  // A counting sort by the lower node.
  std::vector<uint32_t> ends(mesh.points.size() + 1), edges;
  for (uint32_t edge = 0; edge < mesh.nodes.size(); ++edge) ++ends[low(edge) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<uint64_t> keys(mesh.nodes.size());
  for (uint32_t edge = 0; edge < mesh.nodes.size(); ++edge) keys[ends[low(edge)]++] = uint64_t{high(edge)} << 32 | edge;
  for (size_t node = 0, i = 0; node < mesh.points.size(); ++node) {
    std::sort(keys.begin() + i, keys.begin() + ends[node]);
    for (; i < ends[node]; ++i) {
      edges.push_back(static_cast<uint32_t>(keys[i]));
      if (i + 1 < ends[node] && keys[i + 1] >> 32 == keys[i] >> 32) continue;
      visit(edges);
      edges.clear();
    }
  }
}

size_t pair_edges(HalfEdges& mesh, const std::vector<bool>& kinds) {
  mesh.twins.assign(mesh.nodes.size(), no_index);
  std::vector<std::vector<uint32_t>> junctions;
  for_each_edge(mesh, [&](std::span<const uint32_t> edges) {
    if (edges.size() > 2) junctions.emplace_back(edges.begin(), edges.end());
    if (edges.size() != 2) return;
    // Faces that lie on one another and look the same way are two layers. Turning one over would hide it.
    const bool are_layers =
        mesh.nodes[edges[0]] == mesh.nodes[edges[1]] && std::abs(turn_between(mesh, edges[0], edges[1]) - 2) > 1.95F;
    if (!are_layers) mesh.pair(edges[0], edges[1]);
  });
  if (junctions.empty()) return 0;
  std::vector<uint32_t> pieces(mesh.faces());
  for (const Piece& piece : pieces_of(mesh)) {
    for (const uint32_t face : piece.faces) pieces[face] = piece.faces[0];
  }
  for (const std::vector<uint32_t>& edges : junctions) {
    edges.size() > most_weighed ? pair_in_order(mesh, edges) : pair_best(mesh, edges, pieces, kinds);
  }
  return junctions.size();
}

std::vector<bool> find_flipped(HalfEdges& mesh) {
  std::vector<bool> is_flipped(mesh.faces()), is_reached(mesh.faces());
  for (const Piece& piece : pieces_of(mesh)) {
    double flipped_area = 0;
    // Each face is listed after one of its neighbours.
    is_reached[piece.faces[0]] = true;
    for (const uint32_t face : piece.faces) {
      if (is_flipped[face]) flipped_area += length(area_vector(mesh.triangle(face))) / 2;
      for (uint32_t edge = 3 * face; edge < 3 * face + 3; ++edge) {
        const uint32_t twin = mesh.twins[edge];
        if (twin == no_index) continue;
        const bool must_flip = is_flipped[face] != (mesh.nodes[edge] == mesh.nodes[twin]);
        if (!is_reached[twin / 3]) is_flipped[twin / 3] = must_flip;
        is_reached[twin / 3] = true;
        if (is_flipped[twin / 3] != must_flip) mesh.twins[edge] = mesh.twins[twin] = no_index;
      }
    }
    if (2 * flipped_area <= piece.area) continue;
    for (const uint32_t face : piece.faces) is_flipped[face].flip();
  }
  return is_flipped;
}

void split_fans(HalfEdges& mesh) {
  const std::vector<Vec3> points = std::exchange(mesh.points, {});
  const std::vector<uint32_t> nodes = std::exchange(mesh.nodes, std::vector(mesh.nodes.size(), no_index));
  // An open fan must be walked from its border.
  for (const bool takes_closed : {false, true}) {
    for (uint32_t corner = 0; corner < nodes.size(); ++corner) {
      if (mesh.nodes[corner] != no_index || (!takes_closed && mesh.twins[corner] != no_index)) continue;
      set_fan(mesh, corner, mesh.add_node(points[nodes[corner]]));
    }
  }
}

void split_pinches(HalfEdges& mesh) {
  std::vector<uint32_t> edge_to(mesh.points.size(), no_index);  // The last one that was seen to end at each node.
  std::vector<bool> is_seen(mesh.nodes.size());
  for (uint32_t first = 0; first < mesh.nodes.size(); ++first) {
    for (uint32_t edge = first; edge != no_index && !is_seen[edge]; edge = next_in_fan(mesh, edge)) {
      is_seen[edge] = true;
      const uint32_t node = mesh.nodes[edge], end = mesh.end_of(edge), other = std::exchange(edge_to[end], edge);
      if (other == no_index || mesh.nodes[other] != node || mesh.end_of(other) != end) continue;
      // Exchanging their twins cuts the fans at both ends in two. The faces since `other` become one of those.
      const uint32_t twin = mesh.twins[edge];
      mesh.pair(edge, mesh.twins[other]);
      mesh.pair(other, twin);
      set_fan(mesh, other, mesh.add_node(mesh.points[node]));
      set_fan(mesh, twin, mesh.add_node(mesh.points[end]));
      edge_to.resize(mesh.points.size(), no_index);
    }
  }
}

std::vector<Piece> pieces_of(const HalfEdges& mesh) {
  std::vector<Piece> pieces;
  std::vector<bool> is_reached(mesh.faces());
  for (uint32_t first = 0; first < mesh.faces(); ++first) {
    if (is_reached[first]) continue;
    is_reached[first] = true;
    Piece& piece = pieces.emplace_back(std::vector{first});
    const Vec3d origin = mesh.triangle(first)[0].as<double>();
    for (size_t i = 0; i < piece.faces.size(); ++i) {
      const uint32_t face = piece.faces[i];
      const auto [a, b, c] = mesh.triangle(face);
      const Vec3d area = area_vector(a.as<double>(), b.as<double>(), c.as<double>());
      piece.area += length(area) / 2;
      piece.volume += dot(area, a.as<double>() - origin) / 6;
      for (const uint32_t twin : std::span(mesh.twins).subspan(3 * face, 3)) {
        if (twin == no_index || is_reached[twin / 3]) continue;
        is_reached[twin / 3] = true;
        piece.faces.push_back(twin / 3);
      }
    }
  }
  return pieces;
}

double overlap_of(std::span<const TriangleTree::Triangle> triangles) {
  Box whole;
  double sum = 0;
  for (const TriangleTree::Triangle& triangle : triangles) {
    Box box;
    for (const Vec3 corner : triangle) box.add(corner.as<double>());
    const auto [x, y, z] = box.high - box.low;
    sum += x * y + y * z + z * x;
    whole.add(box.low);
    whole.add(box.high);
  }
  return sum > 0 ? sum / (3 * whole.extent() * whole.extent()) : 0;
}

TriangleTree tree_of(const HalfEdges& mesh) {
  std::vector<TriangleTree::Triangle> triangles(mesh.faces());
  for (size_t face = 0; face < triangles.size(); ++face) triangles[face] = mesh.triangle(face);
  if (overlap_of(triangles) > most_overlap) triangles.clear();
  return TriangleTree(triangles);
}

std::vector<const Piece*> find_inside_out(const HalfEdges& mesh, std::span<const Piece> shells) {
  std::vector<const Piece*> inward, exposed;
  for (const Piece& shell : shells) {
    if (shell.volume < 0) inward.push_back(&shell);
  }
  if (inward.empty() || inward.size() == shells.size()) return inward;
  const TriangleTree tree = tree_of(mesh);
  double volume = 0;
  for (const Piece& shell : shells) {
    const bool is_exposed = shell.volume < 0 && !is_enclosed(mesh, tree, shell);
    if (is_exposed) exposed.push_back(&shell);
    volume += is_exposed ? -shell.volume : shell.volume;
  }
  // Hollows cannot take more room than there is.
  return volume > 0 ? exposed : inward;
}

}  // namespace lodchain::solid
