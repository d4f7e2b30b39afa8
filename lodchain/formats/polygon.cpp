// Ear clipping: G. H. Meisters, "Polygons have ears", 1975.
#include "lodchain/formats/polygon.hpp"

#include <list>

#include <fmt/core.h>

namespace lodchain {

namespace {

// Splitting a concave face takes time quadratic in its corners.
constexpr size_t most_concave_corners = 20'000;

class Polygon {
 public:
  Polygon(std::span<const uint32_t> corners, std::span<const Vec3> positions)
      : corners_(corners), positions_(positions) {
    for (size_t i = 2; i < corners.size(); ++i) {
      normal_ = normal_ + area_vector(at(corners[0]), at(corners[i - 1]), at(corners[i]));
    }
  }

  bool fan_covers_it() const {
    // Corners in a line are seldom exactly so once they are rounded.
    const double tolerance = -1e-6 * dot(normal_, normal_);
    for (size_t i = 2; i < corners_.size(); ++i) {
      if (turn(corners_[0], corners_[i - 1], corners_[i]) < tolerance) return false;
    }
    return true;
  }

  // Returns the corners that are left: three, or more of a face that crosses itself.
  std::vector<uint32_t> clip_ears(std::vector<uint32_t>& indices) const {
    const std::vector<uint32_t> reflex = reflex_corners();
    std::list<uint32_t> ring(corners_.begin(), corners_.end());
    const auto rotate = [&] { ring.splice(ring.end(), ring, ring.begin()); };
    // Bounds the work on a face that yields its ears one a lap.
    size_t tries_left = 64 * ring.size();
    for (size_t misses = 0; ring.size() > 3 && misses < ring.size() && tries_left > 0; rotate()) {
      const uint32_t a = ring.back(), b = ring.front(), c = *std::next(ring.begin());
      ++misses;
      if (turn(a, b, c) <= 0) continue;
      --tries_left;
      if (std::ranges::any_of(reflex, [&](uint32_t corner) { return holds(a, b, c, corner); })) continue;
      indices.insert(indices.end(), {a, b, c});
      ring.pop_front();
      misses = 0;
    }
    return {ring.begin(), ring.end()};
  }

 private:
  Vec3d at(uint32_t vertex) const { return positions_[vertex].as<double>(); }
  // Positive where a, b, c turn the way that the face does.
  double turn(uint32_t a, uint32_t b, uint32_t c) const { return dot(area_vector(at(a), at(b), at(c)), normal_); }

  // A corner that coincides with one of the triangle's is the other end of a bridge to a hole, and no obstacle.
  bool holds(uint32_t a, uint32_t b, uint32_t c, uint32_t corner) const {
    return turn(c, a, corner) >= 0 && turn(a, b, corner) >= 0 && turn(b, c, corner) >= 0 && at(corner) != at(a) &&
           at(corner) != at(b) && at(corner) != at(c);
  }

  std::vector<uint32_t> reflex_corners() const {
    std::vector<uint32_t> reflex;
    const size_t count = corners_.size();
    for (size_t i = 0; i < count; ++i) {
      const uint32_t corner = corners_[(i + 1) % count];
      if (turn(corners_[i], corner, corners_[(i + 2) % count]) <= 0) reflex.push_back(corner);
    }
    return reflex;
  }

  std::span<const uint32_t> corners_;
  std::span<const Vec3> positions_;
  Vec3d normal_{};
};

void add_fan(std::span<const uint32_t> corners, std::vector<uint32_t>& indices) {
  for (size_t i = 2; i < corners.size(); ++i) {
    for (const uint32_t corner : {corners[0], corners[i - 1], corners[i]}) indices.push_back(corner);
  }
}

}  // namespace

bool triangulate(std::span<const uint32_t> corners, std::span<const Vec3> positions, std::vector<uint32_t>& indices) {
  if (corners.size() > 3) {
    if (const Polygon polygon(corners, positions); !polygon.fan_covers_it()) {
      if (corners.size() > most_concave_corners) return false;
      add_fan(polygon.clip_ears(indices), indices);
      return true;
    }
  }
  add_fan(corners, indices);
  return true;
}

std::string too_many_corners(size_t corners) {
  return fmt::format("a concave face has {} corners and the limit is {}; triangulate it when you export", corners,
                     most_concave_corners);
}

}  // namespace lodchain
