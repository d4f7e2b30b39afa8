// One collapse of an edge: whether it is allowed, what it costs, and what becomes of the vertices.
#pragma once

#include "lodchain/cut/collapse/connectivity.hpp"

namespace lodchain {

// With `strict`, no face flips, no part goes, no rig tears, and a closed part keeps its topology.
enum class Rules { strict, none };

class Step {
 public:
  static constexpr double forbidden = std::numeric_limits<double>::infinity();

  Step(Connectivity& connectivity, Rules rules) : connectivity_(connectivity), rules_(rules) {}

  // Its fan must be no wider than `widest_fan`.
  void start_at(uint32_t from);
  Fan fan() const { return fan_; }
  // Beyond the quadric's. Gives up with `forbidden` once it would reach `limit`.
  double extra_cost(uint32_t to, double limit);
  // Steps further off can forbid one whose own fan has not changed.
  bool is_allowed(uint32_t to);
  void take(uint32_t to);
  // Whether the triangles of the fan still face their way with their corner at `apex`.
  bool keeps_facing(Vec3 apex) const;

 private:
  using FanMask = uint64_t;  // Some of the fan, with a bit for each.
  static_assert(widest_fan <= 64);

  // A vertex of the node that moves. It becomes the vertex across the edge, if one of its triangles has that edge.
  // Otherwise it travels there with its own attributes, so that no triangle ever spans two islands or parts.
  struct Wedge {
    uint32_t vertex;
    FanMask half_edges = 0;
    uint32_t becomes = no_index;
    uint32_t guide = no_index;  // For one that travels, a wedge of its part and tag that has `becomes`.
  };

  // A triangle's area vector, and its length.
  struct Face {
    Vec3 normal;
    float area;
  };

  Face face_of(Vec3 apex, HalfEdge half_edge) const;
  bool keeps_facing(size_t half_edge, Face after) const;
  bool pair_wedges(uint32_t to, FanMask on_edge);
  bool find_going(uint32_t to);
  FanMask mask_with(uint32_t node) const;
  void arrive(const Wedge& wedge, float* row) const;
  double attribute_cost(const Wedge& wedge, uint32_t to, FanMask off_edge) const;

  Connectivity& connectivity_;
  Rules rules_;
  uint32_t from_ = 0;
  float area_ = 0;  // Twice the fan's.
  std::vector<HalfEdge> fan_;
  uint64_t neighbours_ = 0;                      // A Bloom filter of the fan's nodes.
  std::array<Face, widest_fan> before_, after_;  // For each half-edge: now, and after the step that was last costed.
  std::vector<Wedge> wedges_;
  std::vector<uint32_t> going_;   // Triangles.
  uint32_t going_to_ = no_index;  // The step that `going_` is for.
  FanMask going_mask_ = 0;
  bool keeps_links_ = false;
};

}  // namespace lodchain
