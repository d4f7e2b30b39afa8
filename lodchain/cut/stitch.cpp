// Barequet and Kumar, "Repairing CAD models", 1997: borders that meet get each other's vertices.
#include "lodchain/cut/stitch.hpp"

#include <map>
#include <numeric>

#include <meshoptimizer.h>

#include "lodchain/cut/cards/foliage.hpp"
#include "lodchain/cut/join.hpp"
#include "lodchain/cut/meetings.hpp"
#include "lodchain/disjoint_sets.hpp"
#include "lodchain/pose.hpp"

namespace lodchain {

namespace {

// Closing a seam may leave a pinhole at its end, or bring a third patch within reach.
constexpr int most_rounds = 4;
// Weighted attributes that differ by less make no seam.
constexpr float same_attribute = 2e-3F;

// One round.
class Stitcher {
 public:
  Stitcher(Joined& mesh, std::vector<uint32_t>& nodes, std::span<const uint32_t> edges, const Model& model)
      : mesh_(mesh),
        model_(model),
        nodes_(nodes),
        edges_(edges),
        size_(mesh.size()),
        welds_(nodes.size()),
        is_welded_(nodes.size()) {
    borders_.reserve(edges.size());
    for (uint32_t i = 0; i < edges.size(); ++i) {
      borders_.emplace_back(point(vertex(i, 0)), point(vertex(i, 1)), point(vertex(i, 2)));
    }
  }

  // Returns, for each node, whether its borders are worth another look. Empty if there was nothing to close.
  std::vector<bool> run(double rounding, bool is_first) && {
    weld_pinholes();
    std::vector<Meeting> meetings = find_meetings(borders_, static_cast<float>(rounding / size_),
                                                  [&](const Meeting& meeting) { return is_allowed(meeting); });
    if (is_first) drop_chance_meetings(meetings);
    std::vector<uint32_t> astir;
    for (const Meeting& meeting : meetings) {
      astir.insert(astir.end(), {end_of(meeting), vertex(meeting.other, 0), vertex(meeting.other, 1)});
    }
    std::erase_if(meetings,
                  [&](const Meeting& meeting) { return weld_needle(meeting.border) || weld_needle(meeting.other); });
    for (const Meeting& meeting : meetings) {
      if (meeting.share == 0 || meeting.share == 1) weld(end_of(meeting), nearer_end(meeting));
    }
    const std::vector<Split> splits = splits_of(meetings);
    if (splits.empty() && std::ranges::find(is_welded_, true) == is_welded_.end()) return {};
    split_triangles(splits);
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (is_welded_[nodes_[i]]) mesh_.move(i, mesh_.position(nodes_[i] = welds_.root(nodes_[i])));
    }
    std::vector<bool> is_astir = std::move(is_welded_);
    for (const uint32_t vertex : astir) is_astir[nodes_[vertex]] = true;
    return is_astir;
  }

 private:
  // A vertex to put into an edge.
  struct Split {
    uint32_t edge;
    float share;
    uint32_t node, vertex;

    auto operator<=>(const Split&) const = default;
  };

  // A border's start (0), its end (1), or its face's third corner (2).
  uint32_t vertex(uint32_t border, uint32_t k) const {
    const uint32_t edge = edges_[border];
    return mesh_.indices[edge - edge % 3 + (edge + k) % 3];
  }
  uint32_t end_of(const Meeting& meeting) const { return vertex(meeting.border, meeting.is_at_start ? 0 : 1); }
  uint32_t nearer_end(const Meeting& meeting) const { return vertex(meeting.other, meeting.share < 0.5F ? 0 : 1); }
  Vec3 point(uint32_t vertex) const { return (mesh_.position(vertex) - mesh_.position(0)) * (1 / size_); }

  // In foliage a few borders meet by chance, and the cards must stay loose. Where many meet, it is a surface in pieces.
  void drop_chance_meetings(std::vector<Meeting>& meetings) const {
    if (meetings.empty() || meetings.size() > edges_.size()) return;
    const std::vector<bool> is_card = triangles_of(find_foliage(mesh_), mesh_);
    const auto is_of_card = [&](uint32_t edge) { return is_card[edge / 3]; };
    const auto has_card = [&](const Meeting& meeting) {
      return is_of_card(edges_[meeting.border]) || is_of_card(edges_[meeting.other]);
    };
    if (2 * std::ranges::count_if(meetings, has_card) < std::ranges::count_if(edges_, is_of_card)) {
      std::erase_if(meetings, has_card);
    }
  }

  void weld(uint32_t a, uint32_t b) {
    if (nodes_[a] == nodes_[b]) return;
    welds_.unite(nodes_[a], nodes_[b]);
    is_welded_[nodes_[a]] = is_welded_[nodes_[b]] = true;
  }

  // A run of tiny borders from which faces spread out is one point, such as a sphere's pole. A hair's end is not.
  void weld_pinholes() {
    DisjointSets runs(nodes_.size());
    std::vector<uint32_t> tiny;
    for (uint32_t i = 0; i < borders_.size(); ++i) {
      if (borders_[i].length > unseen_gap) continue;
      tiny.push_back(i);
      runs.unite(nodes_[vertex(i, 0)], nodes_[vertex(i, 1)]);
    }
    struct Extents {
      Box run, faces;
    };
    std::map<uint32_t, Extents> extents;
    const auto extents_at = [&](uint32_t border) -> Extents& { return extents[runs.root(nodes_[vertex(border, 0)])]; };
    for (const uint32_t border : tiny) {
      auto& [run, faces] = extents_at(border);
      for (uint32_t k = 0; k < 3; ++k) (k < 2 ? run : faces).add(point(vertex(border, k)).as<double>());
    }
    for (const uint32_t border : tiny) {
      const auto& [run, faces] = extents_at(border);
      if (run.extent() <= std::min(2.0 * unseen_gap, 0.1 * faces.extent())) weld(vertex(border, 0), vertex(border, 1));
    }
  }

  // A face in a seam that is no wider than the gap has no sides to tell apart, so it goes first.
  bool weld_needle(uint32_t border) {
    if (borders_[border].height > unseen_gap && borders_[border].length > unseen_gap) return false;
    const auto side = [&](uint32_t k) { return length(point(vertex(border, k + 1)) - point(vertex(border, k))); };
    const auto [shortest, longest] = std::ranges::minmax(std::array{0U, 1U, 2U}, {}, side);
    if (side(shortest) > std::min(unseen_gap, 0.02F * side(longest))) return false;
    weld(vertex(border, shortest), vertex(border, shortest + 1));
    return true;
  }

  Vec3d in_pose(const Pose& pose, uint32_t vertex) const {
    const auto [part, origin] = mesh_.origins[vertex];
    return posed(model_, pose, part, 0, origin, model_.shape[part].positions[origin]);
  }

  bool is_allowed(const Meeting& meeting) const {
    if (edges_[meeting.border] / 3 == edges_[meeting.other] / 3) return false;
    const uint32_t from = vertex(meeting.other, 0), to = vertex(meeting.other, 1);
    // Weights are rounded too, and an edge whose ends move differently would curve if it had more vertices.
    const float share = meeting.share, curving = mesh_.tag(from) == mesh_.tag(to) ? 0 : share * (1 - share);
    const double most = (2e-3 + 3 * meeting.gap + curving * borders_[meeting.other].length) * size_;
    return std::ranges::all_of(model_.poses, [&](const Pose& pose) {
      const Vec3d on_edge = in_pose(pose, from) * (1 - share) + in_pose(pose, to) * share;
      return length(in_pose(pose, end_of(meeting)) - on_edge) <= most;
    });
  }

  // In order. A node that is welded waits for the next round, which sees whether it still lies on a border.
  std::vector<Split> splits_of(std::span<const Meeting> meetings) {
    std::vector<Split> splits;
    for (const Meeting& meeting : meetings) {
      const uint32_t node = nodes_[end_of(meeting)];
      if (meeting.share == 0 || meeting.share == 1 || is_welded_[node] || node == nodes_[vertex(meeting.other, 2)]) {
        continue;
      }
      splits.push_back({edges_[meeting.other], meeting.share, node, vertex_on_other(meeting)});
    }
    std::ranges::sort(splits);
    const auto repeats = std::ranges::unique(splits, {}, [](Split split) { return std::pair(split.edge, split.node); });
    splits.erase(repeats.begin(), repeats.end());
    return splits;
  }

  // At the end that meets, with the attributes that the other border has there.
  uint32_t vertex_on_other(const Meeting& meeting) {
    const uint32_t end = end_of(meeting);
    const Layout& layout = mesh_.layout;
    const float *own = mesh_.row(end), *from = mesh_.row(vertex(meeting.other, 0)),
                *to = mesh_.row(vertex(meeting.other, 1));
    // Bones and morphs come from one vertex of the same part. Only the end's own keep the seam shut in every pose.
    const bool is_one_part = mesh_.origins[end].part == mesh_.origins[nearer_end(meeting)].part;
    const uint32_t model = is_one_part && mesh_.tag(end) > 0 ? end : nearer_end(meeting);
    std::vector<float> row(mesh_.row(model), mesh_.row(model) + layout.stride());
    std::copy_n(own, 3, row.begin());
    bool is_same = is_one_part && mesh_.tag(end) == mesh_.tag(model);
    for (size_t k = 3; k < (layout.motion == 0 ? layout.stride() : layout.motion); ++k) {
      row[k] = std::lerp(from[k], to[k], meeting.share);
      is_same &= std::abs(row[k] - own[k]) * layout.attributes[k - 3].weight <= same_attribute;
    }
    if (is_same) return end;
    nodes_.push_back(nodes_[end]);
    return mesh_.add_vertex(row.data(), mesh_.origins[model], Hold::none);
  }

  // `sides` has the splits of the edge from each corner.
  void add_split(std::array<uint32_t, 3> corners, std::array<std::span<const Split>, 3> sides) {
    const auto longest = std::ranges::max_element(sides, {}, &std::span<const Split>::size) - sides.begin();
    std::ranges::rotate(corners, corners.begin() + longest);
    std::ranges::rotate(sides, sides.begin() + longest);
    const auto [a, b, c] = corners;
    if (sides[0].empty()) {
      mesh_.indices.insert(mesh_.indices.end(), {a, b, c});
      return;
    }
    const size_t half = sides[0].size() / 2;
    add_split({a, sides[0][half].vertex, c}, {sides[0].first(half), {}, sides[2]});
    add_split({sides[0][half].vertex, b, c}, {sides[0].subspan(half + 1), sides[1], {}});
  }

  void split_triangles(std::span<const Split> splits) {
    const std::vector<uint32_t> old = std::exchange(mesh_.indices, {});
    mesh_.indices.reserve(old.size() + 3 * splits.size());
    for (uint32_t i = 0; i < old.size(); i += 3) {
      std::array<std::span<const Split>, 3> sides;
      for (uint32_t k = 0; k < 3; ++k) {
        sides[k] = {splits.begin(), std::ranges::find_if(splits, [&](Split split) { return split.edge != i + k; })};
        splits = splits.subspan(sides[k].size());
      }
      add_split({old[i], old[i + 1], old[i + 2]}, sides);
    }
  }

  Joined& mesh_;
  const Model& model_;
  std::vector<uint32_t>& nodes_;
  std::span<const uint32_t> edges_;  // One for each border.
  float size_;
  std::vector<Border> borders_;
  DisjointSets welds_;
  std::vector<bool> is_welded_;  // For each node.
};

// Merges the vertices of a part that have become equal, and drops the triangles that have become lines.
void tidy(Joined& mesh) {
  const size_t row_size = mesh.layout.stride() * sizeof(float);
  const std::array streams{meshopt_Stream{mesh.rows.data(), row_size, row_size},
                           meshopt_Stream{&mesh.origins[0].part, sizeof(uint32_t), sizeof(Origin)}};
  meshopt_generateShadowIndexBufferMulti(mesh.indices.data(), mesh.indices.data(), mesh.indices.size(), mesh.vertices(),
                                         streams.data(), streams.size());
  mesh.drop_triangles([&](size_t triangle) {
    const uint32_t* v = &mesh.indices[3 * triangle];
    const Vec3 a = mesh.position(v[0]), b = mesh.position(v[1]), c = mesh.position(v[2]);
    return a == b || b == c || c == a;
  });
}

}  // namespace

bool stitch(Joined& mesh, std::vector<uint32_t>& nodes, const Model& model, std::span<const uint32_t> parts) {
  double rounding = 0;
  for (const uint32_t part : parts) rounding = std::max(rounding, rounding_of(model, part, place_of(model, part)));
  std::vector<bool> is_astir(nodes.size(), true);
  int rounds = 0;
  for (;; ++rounds) {
    OpenEdges open = find_open_edges(mesh.indices, nodes);
    mesh.topology.has_junction |= open.has_junction;
    std::erase_if(open.borders, [&](uint32_t edge) {
      return !is_astir[nodes[mesh.indices[edge]]] && !is_astir[nodes[mesh.indices[next_corner(edge)]]];
    });
    if (rounds == most_rounds || open.borders.empty() || !std::isnormal(mesh.size())) break;
    std::vector<bool> stirred = Stitcher(mesh, nodes, open.borders, model).run(rounding, rounds == 0);
    if (stirred.empty()) break;
    is_astir = std::move(stirred);
  }
  if (rounds == 0) return false;
  tidy(mesh);
  nodes = mesh.first_at_position();
  return true;
}

}  // namespace lodchain
