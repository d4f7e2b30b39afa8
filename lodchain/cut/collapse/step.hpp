// One collapse of an edge: whether it is allowed, what it costs, and what becomes of the vertices.
#pragma once

#include "lodchain/cut/collapse/web.hpp"

namespace lodchain {

// With `strict`, no face flips, no part goes, no rig tears, and a closed part keeps its topology.
enum class Rules { strict, none };

class Step {
 public:
  static constexpr double forbidden = std::numeric_limits<double>::infinity();

  Step(Web& web, Rules rules) : web_(web), rules_(rules) {}

  void start_at(uint32_t from);
  const Fan& fan() const { return fan_; }
  // Beyond the quadric's. Gives up with `forbidden` once it would reach `limit`.
  double extra_cost(uint32_t to, double limit);
  // Steps further off can forbid one whose own fan has not changed.
  bool is_allowed(uint32_t to);
  void take(uint32_t to);
  // Whether the triangles of the fan that lack `to` still face their way with their corner at `apex`.
  bool keeps_facing(Vec3 apex, uint32_t to) const;

 private:
  // A vertex of the node that moves. It becomes the vertex across the edge, if one of its triangles has that edge.
  // Otherwise it travels there with its own attributes, so that no triangle ever spans two islands or parts.
  struct Wedge {
    uint32_t vertex, becomes = no_index;
    uint32_t guide = no_index;  // For one that travels, a wedge of its part and tag that has `becomes`.
  };

  bool pair_wedges(uint32_t to);
  bool find_going(uint32_t to);
  bool is_going(uint32_t triangle) const { return std::ranges::find(going_, triangle) != going_.end(); }
  void arrive(const Wedge& wedge, float* row) const;
  double attribute_cost(const Wedge& wedge, uint32_t to) const;

  Web& web_;
  Rules rules_;
  uint32_t from_ = 0;
  float area_ = 0;  // Twice the fan's.
  Fan fan_, other_fan_;
  std::vector<Wedge> wedges_;
  std::vector<uint32_t> going_;  // Triangles.
};

}  // namespace lodchain
