#include "lodchain/cut/contract/merger.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lodchain/cut/contract/merger.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lodchain/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {
namespace {

// Draws the point to the edge's middle along directions that the planes leave open, as a share of their weight.
constexpr float pull = 1e-4F;
// Where all is flat, short edges go first, so that no vertex gathers hundreds of slivers.
constexpr float length_weight = 1e-7F;

// Three numbers of a quadric and the one after them, for each lane.
struct Quarter {
  Floats x, y, z, w;
};

struct VertexQuadrics {
  Quarter point, squares, products, slope;
};

// The quadrics of a vector of edges' ends, with like quarters side by side. Copying these is faster than gathering.
struct alignas(64) Staged {
  std::array<std::array<std::array<float, 4>, most_lanes>, 4> quarters;

  HWY_INLINE void put(size_t lane, const VertexQuadric& quadric) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i)
      std::memcpy(&quarters[i][lane], reinterpret_cast<const char*>(&quadric) + 16 * i, 16);
  }

  HWY_INLINE Quarter load(size_t i) const {
    Quarter quarter;
    hn::LoadInterleaved4(floats, quarters[i][0].data(), quarter.x, quarter.y, quarter.z, quarter.w);
    return quarter;
  }
  HWY_INLINE VertexQuadrics load() const { return {load(0), load(1), load(2), load(3)}; }
};

HWY_INLINE Quarter operator+(const Quarter& a, const Quarter& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
HWY_INLINE Quarter operator*(const Quarter& a, Floats k) {
  return {a.x * k, a.y * k, a.z * k, a.w};
}
HWY_INLINE Floats dot(const Quarter& a, const Quarter& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE Quarter times(const Quarter& squares, const Quarter& products, const Quarter& d) {
  return {squares.x * d.x + products.z * d.y + products.y * d.z, products.z * d.x + squares.y * d.y + products.x * d.z,
          products.y * d.x + products.x * d.y + squares.z * d.z, d.w};
}

// Solves (A + extra) d = r as L D L^T, which stays exact enough where Cramer's rule would cancel to noise.
HWY_INLINE Quarter solve(const Quarter& squares, const Quarter& products, Floats extra, const Quarter& r) {
  const Floats per_x = all(1) / (squares.x + extra), yx = products.z * per_x, zx = products.y * per_x;
  const Floats per_y = all(1) / (squares.y + extra - yx * products.z), yz = products.x - yx * products.y,
               zy = yz * per_y;
  const Floats ry = r.y - yx * r.x, rz = r.z - zx * r.x - zy * ry;
  const Floats z = rz / (squares.z + extra - zx * products.y - zy * yz), y = ry * per_y - zy * z;
  return {r.x * per_x - yx * y - zx * z, y, z, r.w};
}

HWY_INLINE void plan(const VertexQuadrics& kept, const VertexQuadrics& lost, Merger* mergers) {
  const Quarter back = kept.point + lost.point * all(-1), bend = times(lost.squares, lost.products, back);
  const Quarter squares = kept.squares + lost.squares, products = kept.products + lost.products;
  const Quarter slope = kept.slope + lost.slope + bend;
  const Floats extra = all(pull) * (squares.x + squares.y + squares.z) + all(1e-30F);
  const Quarter step =
      solve(squares, products, extra, slope + back * (all(0.5F) * extra)) * (all(-1) * kept.products.w);

  const Floats growth =
      dot(back, bend + lost.slope * all(2)) + dot(step, times(squares, products, step) + slope * all(2));
  // Between the sum over the area and its mean: a horn or a finger then counts for more than its size.
  const Floats area = kept.point.w + lost.point.w + all(1e-20F), root = hn::Sqrt(area);
  const Floats cost = (hn::Abs(growth) + all(length_weight) * area * dot(back, back)) / (root * hn::Sqrt(root));
  const Quarter point = kept.point + step;
  hn::StoreInterleaved4(point.x, point.y, point.z, cost, floats, &mergers->point.x);
}

}  // namespace

void plan_all(std::span<const VertexQuadric> quadrics, std::span<const Edge> edges, Merger* mergers) {
  const size_t lanes = hn::Lanes(floats);
  // Staged one vector ahead, as a wide load must wait for narrow stores that are still on their way.
  std::array<std::array<Staged, 2>, 2> stages;
  const auto stage = [&](size_t first, std::array<Staged, 2>& ends) HWY_ATTR {
    for (size_t lane = 0; lane < lanes; ++lane) {
      const Edge edge = edges[std::min(first + lane, edges.size() - 1)];
      ends[0].put(lane, quadrics[edge.kept]);
      ends[1].put(lane, quadrics[edge.lost]);
    }
  };
  stage(0, stages[0]);
  for (size_t first = 0, turn = 0; first < edges.size(); first += lanes, turn ^= 1) {
    stage(first + lanes, stages[turn ^ 1]);
    plan(stages[turn][0].load(), stages[turn][1].load(), mergers + first);
  }
}

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lodchain {

void plan_mergers(std::span<const VertexQuadric> quadrics, std::span<const Edge> edges, Merger* mergers) {
  if (!edges.empty()) LODCHAIN_DISPATCH(plan_all)(quadrics, edges, mergers);
}

}  // namespace lodchain
#endif
