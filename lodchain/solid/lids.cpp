// Barequet and Sharir, "Filling gaps in the boundary of a polyhedron", 1995: the triangulation of least area. That
// takes cubic time, so a long loop first loses its shortest ears.
#include "lodchain/solid/lids.hpp"

#include <queue>
#include <utility>

namespace lodchain::solid {

namespace {

constexpr size_t longest_searched = 40;
// Testing each ear against each corner takes quadratic time.
constexpr size_t longest_tested = 1000;

class Spanner {
 public:
  Spanner(const Surface& surface, const Chords& chords, Lid& lid) : surface_(surface), chords_(chords), lid_(lid) {
    for (const uint32_t edge : lid.loop) points_.push_back(surface.points[surface.nodes[edge]]);
  }

  // Returns the places that are left.
  std::vector<uint32_t> clip_ears() {
    const uint32_t count = points_.size();
    std::vector<uint32_t> before(count), after(count), ring;
    for (uint32_t i = 0; i < count; ++i) {
      before[i] = (i + count - 1) % count;
      after[i] = (i + 1) % count;
      normal_ = normal_ + area_vector(points_[0], points_[i], points_[after[i]]);
    }
    // Only in a plane does it mean much that an ear is reflex, or covers another corner.
    const float overlap = is_planar() ? 1000 : 3;
    using Ear = std::pair<float, uint32_t>;
    std::priority_queue<Ear, std::vector<Ear>, std::greater<>> ears;
    std::vector<float> costs(count);
    const auto offer = [&](uint32_t ear) {
      const uint32_t a = before[ear], c = after[ear];
      const bool overlaps = turn(a, ear, c) < 0 || (count <= longest_tested && covers_any(a, ear, c));
      const float factor = is_chord(a, c) || is_flat(a, ear, c) ? 30 * overlap : overlaps ? overlap : 1;
      ears.emplace(costs[ear] = factor * length(points_[c] - points_[a]), ear);
    };
    for (uint32_t i = 0; count > longest_searched && i < count; ++i) offer(i);
    for (size_t left = count; left > longest_searched;) {
      const auto [cost, ear] = ears.top();
      ears.pop();
      if (after[ear] == no_index || cost != costs[ear]) continue;
      const uint32_t a = before[ear], c = std::exchange(after[ear], no_index);
      lid_.triangles.push_back({c, ear, a});
      after[a] = c;
      before[c] = a;
      offer(a);
      offer(c);
      --left;
    }
    for (uint32_t i = 0; i < count; ++i) {
      if (after[i] != no_index) ring.push_back(i);
    }
    return ring;
  }

  void search(std::span<const uint32_t> ring) {
    const size_t count = ring.size();
    // For the polygon from i to k: its least cost, and the corner that then makes a triangle with those two.
    std::vector<std::pair<double, uint32_t>> best(count * count);
    for (size_t span = 2; span < count; ++span) {
      for (size_t i = 0, k = span; k < count; ++i, ++k) {
        std::pair<double, uint32_t> least{std::numeric_limits<double>::infinity(), i + 1};
        for (size_t m = i + 1; m < k; ++m) {
          const double cost = best[i * count + m].first + best[m * count + k].first;
          if (cost < least.first) least = std::min(least, {cost + cost_of(ring[i], ring[m], ring[k]), m});
        }
        if (is_chord(ring[i], ring[k])) least.first += 2 * forbidden;
        best[i * count + k] = least;
      }
    }
    for (std::vector<std::pair<size_t, size_t>> pending{{0, count - 1}}; !pending.empty();) {
      const auto [i, k] = pending.back();
      pending.pop_back();
      if (k - i < 2) continue;
      const size_t m = best[i * count + k].second;
      lid_.triangles.push_back({ring[k], ring[m], ring[i]});
      pending.insert(pending.end(), {{i, m}, {m, k}});
    }
  }

 private:
  static constexpr double forbidden = 1000;  // More than any lid's area.

  uint32_t node_at(uint32_t place) const { return surface_.nodes[lid_.loop[place]]; }
  bool is_chord(uint32_t a, uint32_t b) const {
    return std::ranges::binary_search(chords_, Chords::value_type(std::minmax({node_at(a), node_at(b)})));
  }
  bool is_flat(uint32_t a, uint32_t b, uint32_t c) const {
    return flat_corner(points_, std::array{a, b, c}, surface_.tolerances.gap / 32).has_value();
  }
  float turn(uint32_t a, uint32_t b, uint32_t c) const {
    return dot(area_vector(points_[a], points_[b], points_[c]), normal_);
  }
  bool covers_any(uint32_t a, uint32_t b, uint32_t c) const {
    const Vec3 across = cross(normal_, points_[a] - points_[c]);
    for (uint32_t i = 0; i < points_.size(); ++i) {
      if (i == a || i == b || i == c || dot(points_[i] - points_[c], across) < 0) continue;
      if (turn(a, b, i) > 0 && turn(b, c, i) > 0) return true;
    }
    return false;
  }
  bool is_planar() const {
    const Vec3 up = unit_or(normal_, {});
    const auto [low, high] = std::ranges::minmax(points_, {}, [&](Vec3 point) { return dot(point, up); });
    return dot(high - low, up) < 0.1F * std::sqrt(length(normal_));
  }
  // In a plane all triangulations that do not overlap have the same area, and short edges decide.
  double cost_of(uint32_t i, uint32_t m, uint32_t k) const {
    const Vec3 a = points_[i], b = points_[m], c = points_[k];
    const double area = length(area_vector(a, b, c)),
                 squares = dot(b - a, b - a) + dot(c - b, c - b) + dot(a - c, a - c);
    const double least = surface_.tolerances.gap / 32;
    return area + 0.002 * squares + (2 * area * area < least * least * squares ? squares : 0);
  }

  const Surface& surface_;
  const Chords& chords_;
  Lid& lid_;
  std::vector<Vec3> points_;
  Vec3 normal_{};  // Of the loop, as long as twice its area.
};

float distance(Vec2 a, Vec2 b) {
  return length(Vec3{a[0] - b[0], a[1] - b[1], 0});
}

// Whether the hole is small and within one island of one texture, so that the lid can carry on what surrounds it.
bool continues_texture(const Surface& surface, const Lid& lid) {
  const auto wedge_at = [&](size_t corner) -> const Wedge& { return surface.wedges[surface.corner_wedges[corner]]; };
  float longest = 0;
  for (const uint32_t edge : lid.loop) {
    if (wedge_at(edge).look.part != wedge_at(lid.loop[0]).look.part) return false;
    longest = std::max(longest, distance(wedge_at(edge).uv, wedge_at(next_corner(edge)).uv));
  }
  for (size_t i = 0; i < lid.loop.size(); ++i) {
    const Vec2 end = wedge_at(next_corner(lid.loop[i])).uv, start = wedge_at(lid.loop[(i + 1) % lid.loop.size()]).uv;
    if (distance(end, start) > 0.1F * longest) return false;
  }
  return std::ranges::all_of(lid.triangles, [&](const std::array<uint32_t, 3>& places) {
    const auto uv = [&](size_t k) { return wedge_at(lid.loop[places[k]]).uv; };
    return std::max({distance(uv(0), uv(1)), distance(uv(1), uv(2)), distance(uv(2), uv(0))}) <= 2 * longest;
  });
}

// From the middle of the face at the longest edge, which is clear of its island's rim.
Wedge plain_wedge(const Surface& surface, const Loop& loop) {
  const uint32_t longest = std::ranges::max(loop, {}, [&](uint32_t edge) {
    return length(surface.points[surface.end_of(edge)] - surface.points[surface.nodes[edge]]);
  });
  Wedge plain = surface.wedges[surface.corner_wedges[longest]];
  plain.uv = {};
  for (const uint32_t wedge : std::span(surface.corner_wedges).subspan(longest / 3 * 3, 3)) {
    for (size_t axis = 0; axis < 2; ++axis) plain.uv[axis] += surface.wedges[wedge].uv[axis] / 3;
  }
  return plain;
}

}  // namespace

Lid span_loop(const Surface& surface, Loop loop, const Chords& chords) {
  Lid lid{std::move(loop)};
  Spanner spanner(surface, chords, lid);
  spanner.search(spanner.clip_ears());
  return lid;
}

void add_lid(Surface& surface, const Lid& lid) {
  std::vector<Vec3> normals(lid.loop.size());
  for (size_t i = 0; i < lid.triangles.size(); ++i) {
    const Vec3 area = area_vector(lid.triangle(surface, i));
    for (const uint32_t place : lid.triangles[i]) normals[place] = normals[place] + area;
  }
  const bool is_plain = !continues_texture(surface, lid);
  const Wedge plain = plain_wedge(surface, lid.loop);
  std::vector<uint32_t> wedges;
  for (size_t i = 0; i < lid.loop.size(); ++i) {
    const uint32_t own = surface.corner_wedges[lid.loop[i]];
    Wedge wedge = surface.wedges[own];
    const Vec3 normal = unit_or(normals[i], unit_or(wedge.normal, {0, 1, 0}));
    const bool is_smooth = dot(normal, wedge.normal) > 0.7F;
    if (!is_smooth) wedge.normal = normal;
    if (is_plain) wedge.uv = plain.uv;
    if (wedge.look.part != plain.look.part) wedge.look = plain.look;
    wedges.push_back(is_smooth && !is_plain ? own : surface.add_wedge(wedge));
  }
  for (const auto [a, b, c] : lid.triangles) {
    const auto node = [&](uint32_t place) { return surface.nodes[lid.loop[place]]; };
    surface.add({{node(a), node(b), node(c)}, {wedges[a], wedges[b], wedges[c]}});
  }
}

}  // namespace lodchain::solid
