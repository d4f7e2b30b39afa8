#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// The triangles round each node, side by side in memory. Listing them anew is cheaper than keeping them up.
class Fans {
 public:
  // The other two corners of a triangle, in order.
  struct HalfEdge {
    uint32_t next, last;
  };

  void list(std::span<const uint32_t> indices, size_t nodes, bool with_corners) {
    starts_.assign(nodes + 2, 0);
    for (const uint32_t node : indices) ++starts_[node + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    half_edges_.resize(indices.size());
    corners_.resize(with_corners ? indices.size() : 0);
    const auto add = [&](uint32_t node, uint32_t corner, HalfEdge half_edge) {
      const uint32_t place = starts_[node + 1]++;
      half_edges_[place] = half_edge;
      if (with_corners) corners_[place] = corner;
    };
    for (uint32_t i = 0; i < indices.size(); i += 3) {
      const uint32_t a = indices[i], b = indices[i + 1], c = indices[i + 2];
      add(a, i, {b, c});
      add(b, i + 1, {c, a});
      add(c, i + 2, {a, b});
    }
  }

  std::span<const HalfEdge> of(uint32_t node) const {
    return {half_edges_.data() + starts_[node], half_edges_.data() + starts_[node + 1]};
  }
  // `half_edge` is an element of a fan, not a copy.
  uint32_t corner_of(const HalfEdge& half_edge) const { return corners_[&half_edge - half_edges_.data()]; }
  // Whether a triangle has the edge the other way round. Between two hubs, which stay anyway, it does not look.
  bool has_twin(uint32_t from, uint32_t to) const {
    if (std::min(of(from).size(), of(to).size()) > widest_fan) return true;
    return of(to).size() < of(from).size() ? std::ranges::count(of(to), from, &HalfEdge::next) > 0
                                           : std::ranges::count(of(from), to, &HalfEdge::last) > 0;
  }

 private:
  std::vector<uint32_t> starts_, corners_;
  std::vector<HalfEdge> half_edges_;
};

}  // namespace lodchain
