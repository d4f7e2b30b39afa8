#include "lodchain/cut/contract/contract.hpp"

#include <bit>
#include <numeric>
#include <optional>

#include <tbb/parallel_for.h>

#include "lodchain/cut/contract/fans.hpp"
#include "lodchain/cut/contract/merger.hpp"
#include "lodchain/cut/contract/weighing.hpp"
#include "lodchain/simd/dispatch.hpp"

namespace lodchain {

namespace {

// A pass merges edges from this cheapest share only: the others' costs are soon out of date.
constexpr double share_per_pass = 0.33;
// The cosine of the most that a face may turn in one merger.
constexpr float most_turn = 0.3F;

constexpr size_t edges_per_task = 512 * most_lanes;

// Merges edges in passes, cheapest first, and no two in one pass that share a vertex.
class Contraction {
 public:
  Contraction(Joined& mesh, const OutlineCount& outline)
      : mesh_(mesh),
        size_(mesh.size()),
        centre_(mesh.position(0)),
        quadrics_(mesh.vertices()),
        points_(mesh.vertices()),
        becomes_(mesh.vertices()),
        merged_in_pass_(mesh.vertices()) {
    std::iota(becomes_.begin(), becomes_.end(), 0);
    for (size_t i = 0; i < quadrics_.size(); ++i) {
      points_[i] = quadrics_[i].point = (mesh.position(i) - centre_) * (1 / size_);
      quadrics_[i].freedom = mesh.holds[i] == Hold::locked ? 0 : 1;
    }
    if (mesh.is_bare()) {
      is_open_ = find_open(mesh.indices, becomes_);
      indices_ = std::move(mesh.indices);
    } else {
      gather_wedges();
    }
    list_fans();
    weigh_faces(quadrics_, indices_, wedges_ ? &*wedges_ : nullptr);
    weigh_borders(quadrics_, fans_, is_open_);
    if (wedges_) weigh_seams(quadrics_, fans_, *wedges_);
    if (mesh.is_guided || mesh.topology.has_backs) weigh_folds(quadrics_, fans_);
    if (mesh.importance) weigh_importance(quadrics_, mesh);
    if (outline) favour_outline(quadrics_, fans_, mesh, outline);
  }

  void run(size_t target, double budget) && {
    while (merge_cheapest(target, static_cast<float>(budget * budget))) {
      drop_flat_triangles();
      if (triangles() <= target) break;
      list_fans();
    }
    finish();
  }

 private:
  using HalfEdge = Fans::HalfEdge;

  std::span<const HalfEdge> fan(uint32_t node) const { return fans_.of(node); }
  Vec3 point(uint32_t vertex) const { return points_[vertex]; }
  bool is_free(uint32_t node) const { return quadrics_[node].freedom != 0; }

  size_t triangles() const { return indices_.size() / 3; }

  void finish() {
    if (!wedges_) mesh_.indices = indices_;
    move_vertices();
    if (wedges_) inherit_holds();
    mesh_.drop_unused_vertices();
  }

  void move_vertices() {
    std::vector<bool> is_done(quadrics_.size());
    for (size_t corner = 0; corner < indices_.size(); ++corner) {
      const uint32_t node = indices_[corner], vertex = mesh_.indices[corner];
      if (is_done[vertex] || merged_in_pass_[node] == 0) continue;
      is_done[vertex] = true;
      // A locked vertex stays to the bit, and keeps its attributes.
      if (wedges_ && mesh_.holds[vertex] != Hold::locked) wedges_->settle(vertex, point(node));
      mesh_.move(vertex, is_free(node) ? centre_ + point(node) * size_ : mesh_.position(node));
    }
  }

  void inherit_holds() {
    for (size_t corner = 0; corner < indices_.size(); ++corner) {
      mesh_.holds[mesh_.indices[corner]] = mesh_.holds[indices_[corner]];
    }
  }

  void gather_wedges() {
    const std::vector<uint32_t> nodes = mesh_.nodes();
    is_open_ = find_open(mesh_.indices, nodes);
    indices_.resize(mesh_.indices.size());
    std::ranges::transform(mesh_.indices, indices_.begin(), [&](uint32_t vertex) { return nodes[vertex]; });
    wedges_.emplace(mesh_, points_, nodes);
    drop_flat_triangles();
  }

  void list_fans() { fans_.list(indices_, quadrics_.size(), wedges_.has_value()); }

  bool is_open(uint32_t from, uint32_t to) const { return is_open_[from] && !fans_.has_twin(from, to); }

  // An inner edge comes twice, once each way; an open one only once.
  void list_edges() {
    edges_.resize(indices_.size() + 1);
    Edge* end = edges_.data();
    for (uint32_t from = 0; from < quadrics_.size(); ++from) {
      if (!is_free(from)) {
        for (const HalfEdge half_edge : fan(from)) {
          if (is_free(half_edge.next)) *end++ = {from, half_edge.next};
        }
      } else if (is_open_[from] || has_locks_) {
        for (const auto [to, last] : fan(from)) {
          if (is_free(to) && (from < to || is_open(from, to))) *end++ = {from, to};
        }
      } else {
        for (const HalfEdge half_edge : fan(from)) {
          *end = {from, half_edge.next};
          end += from < half_edge.next ? 1 : 0;
        }
      }
    }
    edges_.resize(end - edges_.data());
  }

  // A counting sort on the costs' exponent and first three binary places, which is fine enough.
  void rank_edges() {
    mergers_.resize(edges_.size() + most_lanes);
    const size_t stretches = (edges_.size() + edges_per_task - 1) / edges_per_task;
    tbb::parallel_for(size_t{0}, stretches, [&](size_t i) {
      const size_t first = i * edges_per_task;
      plan_mergers(quadrics_, std::span(edges_).subspan(first, std::min(edges_per_task, edges_.size() - first)),
                   &mergers_[first]);
    });
    const auto bin = [&](size_t edge) { return std::min(std::bit_cast<uint32_t>(mergers_[edge].cost) >> 20, 1023U); };
    std::array<uint32_t, 1025> starts{};
    for (size_t i = 0; i < edges_.size(); ++i) ++starts[bin(i) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    order_.resize(edges_.size());
    for (uint32_t i = 0; i < edges_.size(); ++i) order_[starts[bin(i)]++] = i;
  }

  // Counts in `going` the triangles that have `other` too. The loop has no branch, as none could be predicted.
  bool keeps_facing(uint32_t vertex, uint32_t other, Vec3 to, size_t& going) const {
    if (fan(vertex).size() > widest_fan) return false;
    const Vec3 from = point(vertex);
    bool turns = false;
    for (const HalfEdge half_edge : fan(vertex)) {
      const uint32_t next = becomes_[half_edge.next], last = becomes_[half_edge.last];
      const bool goes = (next == other) != (last == other);
      const Vec3 side = point(last) - point(next);
      const Vec3 before = cross(side, from - point(next)), after = cross(side, to - point(next));
      const float along = dot(before, after), square = dot(before, before);
      going += static_cast<size_t>(goes);
      turns |= !goes & (square > 0) & (along * std::abs(along) <= most_turn * most_turn * square * dot(after, after));
    }
    return !turns;
  }

  // Returns how many triangles go, if it is allowed.
  size_t merge(Edge edge, Vec3 to, float most_error) {
    size_t going = 0, ignored = 0;
    if (!keeps_facing(edge.lost, edge.kept, to, going) || !keeps_facing(edge.kept, edge.lost, to, ignored)) return 0;
    VertexQuadric merged = quadrics_[edge.kept], lost = quadrics_[edge.lost];
    merged.move_to(to);
    lost.move_to(to);
    merged.absorb(lost);
    const float weight = merged.squares.x + merged.squares.y + merged.squares.z;
    if (going == 0 || !(merged.error <= most_error * weight)) return 0;
    if (wedges_ && !wedges_->merge(fans_, edge, merged)) return 0;
    quadrics_[edge.kept] = merged;
    points_[edge.kept] = to;
    becomes_[edge.lost] = edge.kept;
    merged_in_pass_[edge.kept] = merged_in_pass_[edge.lost] = pass_;
    if (is_open_[edge.lost]) is_open_[edge.kept] = true;
    return going;
  }

  // False once a pass achieves next to nothing.
  bool merge_cheapest(size_t target, float most_error) {
    list_edges();
    rank_edges();
    ++pass_;
    size_t left = triangles();
    auto end = static_cast<size_t>(share_per_pass * edges_.size()) + 1;
    for (size_t i = 0; i < std::min(end, order_.size()) && left > target; ++i) {
      const Edge edge = edges_[order_[i]], soon = edges_[order_[std::min(i + 8, order_.size() - 1)]];
      for (const uint32_t vertex : {soon.kept, soon.lost}) {
        __builtin_prefetch(fan(vertex).data());
        __builtin_prefetch(&quadrics_[vertex]);
      }
      if (merged_in_pass_[edge.kept] == pass_ || merged_in_pass_[edge.lost] == pass_) continue;
      const size_t going = merge(edge, mergers_[order_[i]].point, most_error);
      left -= std::min(left, going);
      end += going == 0 ? 1 : 0;
    }
    if (triangles() - left > triangles() / 100 || left <= target) return true;
    drop_flat_triangles();
    return false;
  }

  void drop_flat_triangles() {
    uint32_t* end = indices_.data();
    for (size_t i = 0; i < indices_.size(); i += 3) {
      const uint32_t a = becomes_[indices_[i]], b = becomes_[indices_[i + 1]], c = becomes_[indices_[i + 2]];
      end[0] = a;
      end[1] = b;
      end[2] = c;
      if (wedges_) {
        for (size_t k = 0; k < 3; ++k) {
          mesh_.indices[end - indices_.data() + k] = wedges_->present(mesh_.indices[i + k]);
        }
      }
      end += 3 * static_cast<size_t>((a != b) & (b != c) & (c != a));
    }
    indices_.resize(end - indices_.data());
    if (wedges_) mesh_.indices.resize(indices_.size());
  }

  Joined& mesh_;
  std::vector<uint32_t> indices_;  // Of nodes: the first vertex at each position stands for all.
  std::optional<Wedges> wedges_;
  float size_;
  Vec3 centre_;  // Any point of the mesh: floats are finest near it.
  bool has_locks_ = mesh_.has(Hold::locked);
  std::vector<VertexQuadric> quadrics_;
  std::vector<Vec3> points_;  // The quadrics' again, close together for the cache.
  std::vector<uint32_t> becomes_;
  std::vector<uint16_t> merged_in_pass_;  // The latest, counting from 1.
  uint16_t pass_ = 0;
  std::vector<bool> is_open_;
  std::vector<uint32_t> order_;
  Fans fans_;
  std::vector<Edge> edges_;
  std::vector<Merger> mergers_;
};

}  // namespace

void contract(Joined& mesh, size_t triangles, double budget, const OutlineCount& outline) {
  if (mesh.triangles() <= triangles || !std::isnormal(mesh.size())) return;
  Contraction(mesh, outline).run(triangles, std::min(budget, any_budget));
}

}  // namespace lodchain
