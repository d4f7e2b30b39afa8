#include "lodchain/cut/collapse/collapse.hpp"

#include <bit>

#include <tbb/parallel_for.h>

namespace lodchain {

namespace {

// How firmly a node is tied to its place when it settles. Its attributes were true there.
constexpr double pull = 0.02;

// Gives the lowest key first. A heap with four children to a node is half as deep, and picks one without a branch.
class Queue {
 public:
  bool empty() const { return size_ == 0; }
  uint64_t top() const { return keys_[0]; }

  void push(uint64_t key) {
    keys_.push_back(none);
    rise(size_++, key);
  }

  void pop() {
    const uint64_t last = std::exchange(keys_[--size_], none);
    keys_.pop_back();
    if (empty()) return;
    size_t hole = 0;
    for (size_t first = 1; first < size_; first = 4 * hole + 1) {
      const auto lower = [&](size_t a, size_t b) { return a + (b - a) * static_cast<size_t>(keys_[b] < keys_[a]); };
      const size_t child = lower(lower(first, first + 1), lower(first + 2, first + 3));
      keys_[std::exchange(hole, child)] = keys_[child];
    }
    rise(hole, last);
  }

 private:
  static constexpr uint64_t none = std::numeric_limits<uint64_t>::max();

  void rise(size_t hole, uint64_t key) {
    for (; hole > 0 && key < keys_[(hole - 1) / 4]; hole = (hole - 1) / 4) keys_[hole] = keys_[(hole - 1) / 4];
    keys_[hole] = key;
  }

  std::vector<uint64_t> keys_{none, none, none};  // Padded, so that the last parent has four children too.
  size_t size_ = 0;
};

class Collapser {
 public:
  Collapser(Joined& mesh, double budget, Rules rules)
      : connectivity_(mesh),
        step_(connectivity_, rules),
        budget_(budget),
        rules_(rules),
        plans_(connectivity_.nodes.size()) {
    for (const Node& node : connectivity_.nodes) importance_.push_back(mesh.importance_of(node.vertex));
  }

  void run(size_t triangles) && {
    std::vector<double> costs(plans_.size());
    tbb::parallel_for(tbb::blocked_range<uint32_t>(0, costs.size(), 1024), [&](const auto& range) {
      for (uint32_t node = range.begin(); node < range.end(); ++node) costs[node] = least_cost(node);
    });
    for (uint32_t node = 0; node < plans_.size(); ++node) {
      if (connectivity_.nodes[node].triangles > 0) enqueue(node, costs[node]);
    }
    while (connectivity_.triangles > triangles && !queue_.empty()) {
      const auto node = static_cast<uint32_t>(queue_.top());
      queue_.pop();
      if (!queue_.empty()) prefetch(static_cast<uint32_t>(queue_.top()));
      visit(node);
    }
    for (uint32_t node = 0; node < plans_.size(); ++node) settle(node);
    connectivity_.finish();
  }

 private:
  // A node waits in the queue under an old cost or a guess, and is only planned once its turn comes.
  struct Plan {
    uint32_t to = no_index;  // None if its surroundings have changed since.
    bool is_queued = false;
  };

  static uint64_t key_of(uint32_t node, double cost) {
    return uint64_t{std::bit_cast<uint32_t>(static_cast<float>(cost))} << 32 | node;
  }

  void enqueue(uint32_t node, double cost) {
    if (connectivity_.nodes[node].is_locked) return;
    queue_.push(key_of(node, cost));
    plans_[node].is_queued = true;
  }

  // The queue leaps about the mesh, so the node that is likely next is fetched while this one is planned.
  void prefetch(uint32_t node) const {
    const HalfEdge* half_edges = connectivity_.half_edges.data() + connectivity_.nodes[node].first;
    __builtin_prefetch(half_edges);
    __builtin_prefetch(half_edges + connectivity_.nodes[node].triangles);
    __builtin_prefetch(&connectivity_.quadrics[node]);
    __builtin_prefetch(&connectivity_.quadrics[node].weight);
    __builtin_prefetch(&plans_[node]);
  }

  double quadric_cost(uint32_t from, uint32_t to) const {
    return connectivity_.quadrics[from].at(connectivity_.point(to));
  }

  double least_cost(uint32_t node) {
    double least = Step::forbidden;
    for (const HalfEdge half_edge : connectivity_.fan_of(node))
      least = std::min(least, quadric_cost(node, half_edge.next));
    return least * importance_[node];
  }

  // Finds the node's cheapest step and returns its cost.
  double plan(uint32_t node) {
    options_.clear();
    const Fan fan = step_.fan();
    for (const HalfEdge half_edge : fan) {
      options_.emplace_back(quadric_cost(node, half_edge.next), half_edge.next);
      if (connectivity_.nodes[node].is_on_border && std::ranges::count(fan, half_edge.last, &HalfEdge::next) == 0) {
        options_.emplace_back(quadric_cost(node, half_edge.last), half_edge.last);
      }
    }
    const double most = budget_ * budget_ * connectivity_.quadrics[node].weight;
    double best = Step::forbidden;
    // The cheapest first. Few are tried, so sorting them all would not pay.
    while (!options_.empty()) {
      const auto [cost, to] = std::ranges::min(options_);
      if (cost >= best || (cost > most && rules_ == Rules::strict)) break;
      std::erase_if(options_, [&](const auto& option) { return option.second == to; });
      if (connectivity_.nodes[to].triangles > widest_fan && rules_ == Rules::strict) continue;
      const double extra = step_.extra_cost(to, best - cost);
      if (extra == Step::forbidden) continue;
      best = cost + extra;
      plans_[node].to = to;
    }
    return best == Step::forbidden ? best : best * importance_[node];
  }

  void visit(uint32_t node) {
    const uint32_t planned = std::exchange(plans_[node], {}).to;
    if (connectivity_.nodes[node].triangles == 0 || connectivity_.nodes[node].triangles > widest_fan) return;
    step_.start_at(node);
    const auto leads_there = [&](HalfEdge half_edge) { return half_edge.has(planned); };
    if (std::ranges::any_of(step_.fan(), leads_there) && step_.is_allowed(planned)) return take(node, planned);
    const double cost = plan(node);
    if (cost == Step::forbidden) return;
    // Near enough to the cheapest is not worth another wait.
    if (queue_.empty() || key_of(node, 0.8 * cost) <= queue_.top()) return take(node, plans_[node].to);
    enqueue(node, cost);
  }

  void take(uint32_t from, uint32_t to) {
    importance_[to] = std::max(importance_[to], importance_[from]);
    step_.take(to);
    for (const HalfEdge half_edge : step_.fan()) {
      for (const uint32_t neighbour : {half_edge.next, half_edge.last}) {
        plans_[neighbour].to = no_index;
        if (!plans_[neighbour].is_queued) enqueue(neighbour, 0);
      }
    }
  }

  // Collapses onto old vertices shrink whatever is round. This moves a node out to the faces that it stands for.
  void settle(uint32_t index) {
    const Node& node = connectivity_.nodes[index];
    const Quadric& quadric = connectivity_.quadrics[index];
    if (!node.has_grown || node.triangles == 0 || node.triangles > widest_fan || quadric.weight < 1e-12 ||
        node.is_locked) {
      return;
    }
    const Vec3 point = quadric.lowest_near(connectivity_.point(index), pull);
    step_.start_at(index);
    if (step_.keeps_facing(point)) connectivity_.points[index] = point;
  }

  Connectivity connectivity_;
  Step step_;
  double budget_;
  Rules rules_;
  std::vector<Plan> plans_;
  std::vector<float> importance_;
  Queue queue_;
  std::vector<std::pair<double, uint32_t>> options_;
};

}  // namespace

void collapse(Joined& mesh, size_t triangles, double budget, Rules rules) {
  if (mesh.triangles() > triangles) Collapser(mesh, budget, rules).run(triangles);
}

}  // namespace lodchain
