#include "lodchain/solid/voxels.hpp"

#include <cstring>
#include <utility>

namespace lodchain::solid {

namespace {

// Voxels count as this much larger, so that no corner of an empty one lies on a triangle.
constexpr float slack = 0.01F;

// A gap is narrow if no block of this side passes it, and the outside then reaches only `deepest` voxels beyond blocks.
constexpr uint32_t block = Voxels::margin;
constexpr int deepest = 8;

using Point = std::array<float, 3>;

// Whether a voxel's shadow along one axis meets a triangle's. Schwarz and Seidel, "Fast parallel surface and solid
// voxelization on GPUs", 2010.
class Shadow {
 public:
  Shadow(const std::array<Point, 3>& corners, size_t u, size_t v, float facing) {
    const float sign = facing < 0 ? -1 : 1;
    for (size_t k = 0; k < 3; ++k) {
      const Point &from = corners[k], &to = corners[(k + 1) % 3];
      const float a = sign * (from[v] - to[v]), b = sign * (to[u] - from[u]);
      edges_[k] = {a, b, a * (0.5F - from[u]) + b * (0.5F - from[v]) + (0.5F + slack) * (std::abs(a) + std::abs(b))};
    }
  }

  bool meets(float u, float v) const {
    return std::ranges::all_of(edges_, [&](Vec3 edge) { return edge.x * u + edge.y * v + edge.z >= 0; });
  }
  // Narrows the range of u to those that meet it in one row.
  std::pair<int, int> row(float v, float low, float high) const {
    for (const Vec3 edge : edges_) {
      if (edge.x > 0) low = std::max(low, -(edge.y * v + edge.z) / edge.x);
      if (edge.x < 0) high = std::min(high, -(edge.y * v + edge.z) / edge.x);
    }
    return low <= high ? whole_numbers(low, high) : std::pair(1, 0);
  }
  // Of a range of positive numbers.
  static std::pair<int, int> whole_numbers(float low, float high) {
    return {static_cast<int>(low + 0.999F), static_cast<int>(high)};
  }

 private:
  std::array<Vec3, 3> edges_;
};

// For the eight voxels round a corner, as bits: one to fill if two solid or two empty ones meet only at an edge or at
// the corner, or else -1. Latecki, "3D well-composed pictures", 1997.
constexpr std::array<int, 256> mends = [] {
  const auto is_critical = [](unsigned bits) {
    const auto at = [&](unsigned voxel) { return bits >> voxel & 1; };
    for (unsigned voxel = 0; voxel < 8; ++voxel) {
      const unsigned pair = 1U << voxel | 1U << (7 - voxel);
      if (bits == pair || bits == 255 - pair) return true;
      for (const auto& [a, b] : {std::pair(1U, 2U), std::pair(2U, 4U), std::pair(4U, 1U)}) {
        if (at(voxel) == at(voxel ^ a ^ b) && at(voxel ^ a) == at(voxel ^ b) && at(voxel) != at(voxel ^ a)) return true;
      }
    }
    return false;
  };
  // The fewest voxels that mend each case. Those with more voxels come first.
  std::array<int, 256> costs{};
  std::array<int, 256> first{};
  for (unsigned bits = 256; bits-- > 0;) {
    first[bits] = -1;
    if (!is_critical(bits)) continue;
    costs[bits] = 8;
    for (int voxel = 0; voxel < 8; ++voxel) {
      const unsigned more = bits | 1U << voxel;
      if (more == bits || costs[more] + 1 >= costs[bits]) continue;
      costs[bits] = costs[more] + 1;
      first[bits] = voxel;
    }
  }
  return first;
}();

}  // namespace

Voxels::Voxels(Place sides)
    : sides_(sides), steps_{1, sides.x, sides.x * sides.y}, states_(size_t{steps_[2]} * sides.z, empty) {}

// Whole blocks, with an empty one all round.
Voxels::Voxels(std::span<const TriangleTree::Triangle> triangles, Vec3 far)
    : Voxels((far * (1.0F / block) + Vec3{2.1F, 2.1F, 2.1F}).as<uint32_t>() * block) {
  for (const TriangleTree::Triangle& triangle : triangles) add(triangle);
  plug_gaps();
  make_well_composed();
  flood();
  std::ranges::sort(solids_);
}

void Voxels::fill(uint32_t voxel) {
  if (std::exchange(states_[voxel], filled) != filled) solids_.push_back(voxel);
}

void Voxels::add(const TriangleTree::Triangle& triangle) {
  const auto parts_of = [](Vec3 point) { return Point{point.x, point.y, point.z}; };
  const std::array corners{parts_of(triangle[0]), parts_of(triangle[1]), parts_of(triangle[2])};
  std::array<int, 3> low, high;
  for (size_t axis = 0; axis < 3; ++axis) {
    low[axis] = static_cast<int>(std::min({corners[0][axis], corners[1][axis], corners[2][axis]}) - slack);
    high[axis] = static_cast<int>(std::max({corners[0][axis], corners[1][axis], corners[2][axis]}) + slack);
  }
  if (low == high) return fill(low[0] + low[1] * steps_[1] + low[2] * steps_[2]);

  // Columns along the axis that the triangle faces most meet at most three of its voxels each.
  const Point normal =
      parts_of(area_vector(triangle[0].as<double>(), triangle[1].as<double>(), triangle[2].as<double>()).as<float>());
  const size_t w = std::ranges::max_element(normal, {}, [](float part) { return std::abs(part); }) - normal.begin();
  const size_t u = (w + 1) % 3, v = (w + 2) % 3;
  const Shadow along_w(corners, u, v, normal[w]), along_u(corners, v, w, normal[u]), along_v(corners, w, u, normal[v]);
  const bool has_plane = std::abs(normal[w]) > 1e-6F;
  const float by_u = has_plane ? -normal[u] / normal[w] : 0, by_v = has_plane ? -normal[v] / normal[w] : 0;
  const float reach = has_plane ? (0.5F + slack) * (1 + std::abs(by_u) + std::abs(by_v)) : high[w] - low[w] + 1;
  for (int j = low[v]; j <= high[v]; ++j) {
    const auto [first, last] = along_w.row(j, low[u], high[u]);
    for (int i = first; i <= last; ++i) {
      const float middle = corners[0][w] - 0.5F + by_u * (i + 0.5F - corners[0][u]) + by_v * (j + 0.5F - corners[0][v]);
      const auto [bottom, top] =
          Shadow::whole_numbers(std::max<float>(middle - reach, low[w]), std::min<float>(middle + reach, high[w]));
      for (int k = bottom; k <= top; ++k) {
        if (along_u.meets(j, k) && along_v.meets(k, i)) fill(i * steps_[u] + j * steps_[v] + k * steps_[w]);
      }
    }
  }
}

// Through the gap round a car's door the outside would reach every seat, and the inner side of every panel.
void Voxels::plug_gaps() {
  const auto block_of = [](Place place) { return Place{place.x / block, place.y / block, place.z / block}; };
  Voxels blocks(block_of(sides_));
  for (const uint32_t voxel : solids_) blocks.fill(blocks.voxel_at(block_of(place_of(voxel))));
  blocks.flood();

  std::vector<uint32_t> reached, fence;
  const auto reach = [&](uint32_t voxel, std::vector<uint32_t>& list) {
    if (states_[voxel] != empty) return;
    states_[voxel] = outside;
    list.push_back(voxel);
  };
  for (const uint32_t solid : blocks.solids_) {
    for (size_t side = 0; side < 6; ++side) {
      const size_t axis = side / 2;
      const uint32_t sign = side % 2 == 0 ? -1 : 1;
      if (blocks.states_[solid + sign * blocks.steps_[axis]] != outside) continue;
      const uint32_t first = voxel_at(blocks.place_of(solid) * block) + side % 2 * (block - 1) * steps_[axis];
      for (uint32_t i = 0; i < block * block; ++i) {
        const uint32_t voxel = first + i % block * steps_[(axis + 1) % 3] + i / block * steps_[(axis + 2) % 3];
        reach(voxel, reached);
        reach(voxel + sign * steps_[axis], fence);
      }
    }
  }
  size_t next = 0;
  for (int depth = 0; depth < deepest; ++depth) {
    for (const size_t end = reached.size(); next < end; ++next) {
      for (const uint32_t step : steps_) {
        reach(reached[next] - step, reached);
        reach(reached[next] + step, reached);
      }
    }
  }
  for (const uint32_t voxel : fence) states_[voxel] = empty;
  for (size_t i = 0; i < reached.size(); ++i) {
    states_[reached[i]] = empty;
    if (i >= next) fill(reached[i]);
  }
}

// A filled voxel lies within the box of two solid ones, so the margin stays empty.
void Voxels::make_well_composed() {
  std::array<uint32_t, 8> offsets;
  for (uint32_t k = 0; k < 8; ++k) offsets[k] = (k & 1) + (k >> 1 & 1) * steps_[1] + (k >> 2) * steps_[2];
  for (size_t next = 0; next < solids_.size();) {
    // The 27 voxels round this one, as 3 bits of each row.
    const uint32_t lowest = solids_[next++] - offsets[7];
    std::array<uint32_t, 9> rows;
    for (uint32_t row = 0; row < 9; ++row) {
      const State* at = &states_[lowest + row % 3 * steps_[1] + row / 3 * steps_[2]];
      rows[row] = at[0] | at[1] << 1 | at[2] << 2;
    }
    for (uint32_t k = 0; k < 8; ++k) {
      const uint32_t* row = &rows[(k >> 1 & 1) + (k >> 2) * 3];
      const auto two = [&](size_t offset) { return row[offset] >> (k & 1) & 3; };
      // Filling a voxel puts it on the list, so its corners are looked at again.
      const int mend = mends[two(0) | two(1) << 2 | two(3) << 4 | two(4) << 6];
      if (mend >= 0) fill(lowest + offsets[k] + offsets[mend]);
    }
  }
}

// By runs along x. A run may pass from the end of one row to the start of the next, since both are outside.
void Voxels::flood() {
  State* const states = states_.data();
  const auto find = [&](State state, size_t from, size_t to) -> size_t {
    const void* found = from < to ? std::memchr(states + from, state, to - from) : nullptr;
    return found != nullptr ? static_cast<const State*>(found) - states : to;
  };
  for (std::vector<uint32_t> seeds{0}; !seeds.empty();) {
    size_t first = seeds.back();
    seeds.pop_back();
    if (states[first] != empty) continue;
    while (first > 0 && states[first - 1] == empty) --first;
    const size_t end = find(filled, first, count());
    std::fill(states + first, states + end, outside);
    for (const ptrdiff_t step :
         {ptrdiff_t{steps_[1]}, ptrdiff_t{steps_[2]}, -ptrdiff_t{steps_[1]}, -ptrdiff_t{steps_[2]}}) {
      const auto beside = [&](size_t voxel) { return std::clamp<ptrdiff_t>(voxel + step, 0, count()); };
      const size_t last = beside(end);
      for (size_t at = find(empty, beside(first), last); at < last; at = find(empty, find(filled, at, last), last)) {
        seeds.push_back(at);
      }
    }
  }
}

std::vector<std::array<uint32_t, 4>> Voxels::squares() const {
  std::vector<std::array<uint32_t, 4>> squares;
  for (const uint32_t voxel : solids_) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const uint32_t u = steps_[(axis + 1) % 3], v = steps_[(axis + 2) % 3], next = voxel + steps_[axis];
      if (states_[voxel - steps_[axis]] == outside) squares.push_back({voxel, voxel + v, voxel + u + v, voxel + u});
      if (states_[next] == outside) squares.push_back({next, next + u, next + u + v, next + v});
    }
  }
  return squares;
}

}  // namespace lodchain::solid
