// What it costs to merge the two ends of an edge, and where they then go: Garland and Heckbert, "Surface simplification
// using quadric error metrics", 1997.
#pragma once

#include <cstdint>
#include <span>

#include "lodchain/geometry.hpp"

namespace lodchain {

// A vertex with the planes that it stands for. Their summed squared distance from `point + d` is
// d.Ad + 2 slope.d + error: taken from the vertex itself, it keeps its precision in floats.
struct alignas(64) VertexQuadric {
  Vec3 point{};
  float area = 0;
  Vec3 squares{};  // The diagonal of A.
  float error = 0;
  Vec3 products{};    // Its yz, zx and xy.
  float freedom = 1;  // 0 for a vertex that must stay.
  Vec3 slope{};

  Vec3 times(Vec3 d) const {
    return {squares.x * d.x + products.z * d.y + products.y * d.z,
            products.z * d.x + squares.y * d.y + products.x * d.z,
            products.y * d.x + products.x * d.y + squares.z * d.z};
  }

  // A plane through the vertex.
  void add_plane(Vec3 n, float weight) {
    squares = squares + Vec3{n.x * n.x, n.y * n.y, n.z * n.z} * weight;
    products = products + Vec3{n.y * n.z, n.z * n.x, n.x * n.y} * weight;
  }

  // A plane from which the vertex is `offset` away.
  void add_plane(Vec3 n, float offset, float weight) {
    add_plane(n, weight);
    slope = slope + n * (offset * weight);
    error += offset * offset * weight;
  }

  void move_to(Vec3 to) {
    const Vec3 step = to - point, bend = times(step);
    error += dot(step, bend + slope * 2);
    slope = slope + bend;
    point = to;
  }

  // `other` must be at the same point.
  void absorb(const VertexQuadric& other) {
    area += other.area;
    squares = squares + other.squares;
    products = products + other.products;
    slope = slope + other.slope;
    error += other.error;
  }
};

// If either end must stay, it is `kept`.
struct Edge {
  uint32_t kept, lost;
};

struct alignas(16) Merger {
  Vec3 point;
  float cost;  // Not negative.
};

// One for each edge. `mergers` has room for their number rounded up to a multiple of `most_lanes`.
void plan_mergers(std::span<const VertexQuadric> quadrics, std::span<const Edge> edges, Merger* mergers);

}  // namespace lodchain
