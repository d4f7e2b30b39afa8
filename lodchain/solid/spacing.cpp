#include "lodchain/solid/spacing.hpp"

#include <bit>

#include "lodchain/edges.hpp"

namespace lodchain::solid {

namespace {

uint64_t mixed(uint64_t bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  return bits ^ bits >> 31;
}

// A spatial hash of points that are at least `distance` apart, so that no cell holds many.
class SparsePoints {
 public:
  SparsePoints(size_t count, double distance)
      : distance_(distance), per_cell_(1 / (8 * distance)), heads_(std::bit_ceil(2 * count + 1), no_index) {
    entries_.reserve(count);
  }

  void add(Vec3 point, uint32_t number) {
    uint32_t& head = heads_[slot_of(cell_of(point, 0))];
    entries_.push_back({point, number, head});
    head = entries_.size() - 1;
  }

  // The number of one within the distance, other than `own`.
  uint32_t find(Vec3 point, uint32_t own) const {
    const Cell low = cell_of(point, -distance_), high = cell_of(point, distance_);
    for (int64_t z = low.z; z <= high.z; ++z) {
      for (int64_t y = low.y; y <= high.y; ++y) {
        for (int64_t x = low.x; x <= high.x; ++x) {
          for (uint32_t i = heads_[slot_of({x, y, z})]; i != no_index; i = entries_[i].next) {
            const Vec3d way = entries_[i].point.as<double>() - point.as<double>();
            if (dot(way, way) < distance_ * distance_ && entries_[i].number != own) return entries_[i].number;
          }
        }
      }
    }
    return no_index;
  }

 private:
  using Cell = Vector3<int64_t>;
  struct Entry {
    Vec3 point;
    uint32_t number, next;
  };

  // Shifted, so that truncation rounds down and 0 is in the middle of a cell.
  Cell cell_of(Vec3 point, double offset) const {
    constexpr double shift = 0x1p32 + 0.5;
    return ((point.as<double>() + Vec3d{offset, offset, offset}) * per_cell_ + Vec3d{shift, shift, shift})
        .as<int64_t>();
  }
  size_t slot_of(Cell cell) const {
    const auto [x, y, z] = cell.as<uint64_t>();
    return mixed(x + (y << 21) + (z << 42)) & (heads_.size() - 1);
  }

  double distance_, per_cell_;
  std::vector<uint32_t> heads_;
  std::vector<Entry> entries_;
};

// For each point, the sum of the ways to its neighbours.
std::vector<Vec3> ways_inwards(std::span<const Vec3> points, std::span<const uint32_t> indices) {
  std::vector<Vec3> ways(points.size());
  for (size_t corner = 0; corner < indices.size(); ++corner) {
    const uint32_t from = indices[corner];
    ways[from] = ways[from] + (points[indices[next_corner(corner)]] - points[from]);
  }
  return ways;
}

}  // namespace

Tolerances::Tolerances(std::span<const Vec3> points) {
  Box box;
  for (const Vec3 point : points) box.add(point.as<double>());
  size = box.extent();
  const double farthest = std::max({-box.low.x, -box.low.y, -box.low.z, box.high.x, box.high.y, box.high.z, 1e-30});
  // Far from the origin, floats are too coarse for the usual gap.
  gap = std::max(6e-5 * size, 0x1p-20 * farthest);
  weld = std::max(1e-5 * length(box.high - box.low), 0x1p-26 * farthest);
  flat = 2e-7 * size;
}

std::vector<uint32_t> first_within(std::span<const Vec3> points, double distance) {
  std::vector<uint32_t> first = first_equal(points);
  SparsePoints taken(points.size(), distance);
  for (uint32_t i = 0; i < points.size(); ++i) {
    first[i] = first[i] != i ? first[first[i]] : std::min(i, taken.find(points[i], i));
    if (first[i] == i) taken.add(points[i], i);
  }
  return first;
}

std::optional<size_t> flat_corner(std::span<const Vec3> points, std::span<const uint32_t, 3> triangle, double height) {
  const Vec3d a = points[triangle[0]].as<double>(), b = points[triangle[1]].as<double>();
  const Vec3d c = points[triangle[2]].as<double>(), area = area_vector(a, b, c);
  const std::array squares{dot(c - b, c - b), dot(a - c, a - c), dot(b - a, b - a)};
  if (dot(area, area) > height * height * std::max({squares[0], squares[1], squares[2]})) return std::nullopt;
  return std::ranges::max_element(squares) - squares.begin();
}

size_t spread(std::span<Vec3> points, std::span<const uint32_t> indices, const Tolerances& tolerances) {
  SparsePoints taken(points.size(), 0.99 * tolerances.gap);
  size_t moves = 0;
  const auto move = [&](uint32_t i, Vec3 preferred) {
    const Vec3d from = points[i].as<double>();
    ++moves;
    Vec3d direction = unit_or(preferred, random_direction(moves).as<float>()).as<double>();
    // The steps grow, so that a heap of points in one place takes few tries each.
    for (double step = 1.2 * tolerances.gap;; step *= 1.3) {
      points[i] = (from + direction * step).as<float>();
      if (taken.find(points[i], i) == no_index) break;
      direction = random_direction(std::bit_cast<uint64_t>(step) + moves);
    }
    taken.add(points[i], i);
  };

  std::vector<uint32_t> crowded;
  for (uint32_t i = 0; i < points.size(); ++i) {
    if (taken.find(points[i], i) == no_index) {
      taken.add(points[i], i);
    } else {
      crowded.push_back(i);
    }
  }
  if (!crowded.empty()) {
    const std::vector<Vec3> ways = ways_inwards(points, indices);
    for (const uint32_t i : crowded) move(i, ways[i]);
  }
  // A move may flatten another triangle, though seldom.
  for (size_t round = 0, before = no_index; round < 8 && moves != before; ++round) {
    before = moves;
    for (size_t i = 0; i < indices.size(); i += 3) {
      const auto corner = flat_corner(points, indices.subspan(i).first<3>(), tolerances.gap / 32);
      if (corner) move(indices[i + *corner], {});
    }
  }
  return moves;
}

Vec3d random_direction(uint64_t number) {
  for (;;) {
    number = mixed(number);
    const auto part = [&](int shift) { return static_cast<double>(number >> shift & 0x1fffff) * 0x1p-20 - 1; };
    const Vec3d point{part(0), part(21), part(42)};
    if (const double size = length(point); size > 0.1 && size <= 1) return point * (1 / size);
  }
}

}  // namespace lodchain::solid
