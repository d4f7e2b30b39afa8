#include "lodchain/show/distance.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

namespace lodchain {

namespace {

using Triangle = Surface::Triangle;

constexpr size_t leaf_size = 4;
constexpr size_t task_size = 1024;  // Fixed, so that the result does not depend on the threads.

float distance_to_edge(Vec3 point, Vec3 from, Vec3 to) {
  const Vec3 edge = to - from, offset = point - from;
  const float square = dot(edge, edge);
  return length(offset - edge * (square > 0 ? std::clamp(dot(offset, edge) / square, 0.0F, 1.0F) : 0));
}

float distance_to(Vec3 point, const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  // In doubles, or a sliver's plane would be noise.
  const Vec3d p = point.as<double>(), da = a.as<double>(), db = b.as<double>(), dc = c.as<double>();
  const Vec3d normal = area_vector(da, db, dc);
  const auto is_inside = [&](Vec3d from, Vec3d to) { return dot(area_vector(from, to, p), normal) > 0; };
  if (is_inside(da, db) && is_inside(db, dc) && is_inside(dc, da)) {
    return static_cast<float>(std::abs(dot(p - da, normal)) / length(normal));
  }
  return std::min({distance_to_edge(point, a, b), distance_to_edge(point, b, c), distance_to_edge(point, c, a)});
}

Vec3 lower(Vec3 a, Vec3 b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

Vec3 higher(Vec3 a, Vec3 b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

Vec3 centre_of(const Triangle& triangle) {
  return (triangle[0] + triangle[1] + triangle[2]) * (1.0F / 3);
}

// The greatest value that `raise` reaches from `start` over all the triangles.
template <typename Raise>
float greatest_over(std::span<const Triangle> triangles, float start, Raise raise) {
  std::vector<float> greatest(triangles.size() / task_size + 1, start);
  tbb::parallel_for(size_t{0}, greatest.size(), [&](size_t task) {
    size_t guess = 0;
    const size_t end = std::min(triangles.size(), (task + 1) * task_size);
    for (size_t i = task * task_size; i < end; ++i) raise(triangles[i], greatest[task], guess);
  });
  return std::ranges::max(greatest);
}

}  // namespace

Surface::Surface(const Scene& scene) {
  triangles_.reserve(scene.size());
  for (size_t i = 0; i < scene.size(); ++i) {
    const Triangle triangle{scene.corner(i, 0), scene.corner(i, 1), scene.corner(i, 2)};
    // Faces that have no area are no part of what is seen.
    if (area_vector(triangle[0], triangle[1], triangle[2]) != Vec3{}) triangles_.push_back(triangle);
  }
  nodes_.resize(2 * std::bit_ceil(triangles_.size() / leaf_size + 1));
  if (!triangles_.empty()) build(1, 0, triangles_.size());
}

void Surface::build(size_t node, size_t begin, size_t end) {
  const std::span range(&triangles_[begin], end - begin);
  Node box{range[0][0], range[0][0]};
  for (const Triangle& triangle : range) {
    for (const Vec3 corner : triangle) box = {lower(box.low, corner), higher(box.high, corner)};
  }
  nodes_[node] = box;
  if (range.size() <= leaf_size) return;
  const Vec3 size = box.high - box.low;
  const auto axis = size.x > std::max(size.y, size.z) ? &Vec3::x : size.y > size.z ? &Vec3::y : &Vec3::z;
  std::ranges::nth_element(range, range.begin() + std::ssize(range) / 2, {},
                           [&](const Triangle& t) { return t[0].*axis + t[1].*axis + t[2].*axis; });
  const size_t middle = (begin + end) / 2;
  const auto left = [&] { build(2 * node, begin, middle); };
  const auto right = [&] { build(2 * node + 1, middle, end); };
  if (range.size() > task_size) return tbb::parallel_invoke(left, right);
  left();
  right();
}

void Surface::search(Vec3 point, float enough, size_t node, size_t begin, size_t end, Nearest& best) const {
  if (end - begin <= leaf_size) {
    for (size_t i = begin; i < end; ++i) {
      const float distance = distance_to(point, triangles_[i]);
      if (distance < best.distance) best = {distance, i};
    }
    return;
  }
  const auto gap = [&](const Node& box) { return length(point - higher(box.low, lower(box.high, point))); };
  const std::array gaps{gap(nodes_[2 * node]), gap(nodes_[2 * node + 1])};
  const std::array bounds{begin, (begin + end) / 2, end};
  const size_t nearer = gaps[1] < gaps[0] ? 1 : 0;
  for (const size_t child : {nearer, 1 - nearer}) {
    if (best.distance <= enough || gaps[child] >= best.distance) return;
    search(point, enough, 2 * node + child, bounds[child], bounds[child + 1], best);
  }
}

Surface::Nearest Surface::nearest(Vec3 point, float enough, size_t guess) const {
  Nearest best{distance_to(point, triangles_[guess]), guess};
  search(point, enough, 1, 0, triangles_.size(), best);
  return best;
}

// Distance from one triangle is convex, so over another it is greatest at a corner. Where that bound leaves room for a
// new greatest distance, the other is halved.
void Surface::raise_to_farthest(const Triangle& triangle, float& greatest, size_t& guess) const {
  const Nearest found = nearest(centre_of(triangle), greatest / 2, guess);
  guess = found.triangle;
  greatest = std::max(greatest, found.distance);
  const float settled = std::max(greatest * 1.01F, greatest + 0.0005F);
  if (std::ranges::all_of(triangle, [&](Vec3 p) { return distance_to(p, triangles_[guess]) <= settled; })) return;
  const auto side = [&](size_t k) { return length(triangle[(k + 1) % 3] - triangle[k]); };
  const size_t longest = std::ranges::max(std::array<size_t, 3>{0, 1, 2}, {}, side);
  const Vec3 a = triangle[longest], b = triangle[(longest + 1) % 3], c = triangle[(longest + 2) % 3];
  raise_to_farthest({a, (a + b) * 0.5F, c}, greatest, guess);
  raise_to_farthest({(a + b) * 0.5F, b, c}, greatest, guess);
}

float Surface::greatest_distance_to(const Surface& other) const {
  if (other.triangles_.empty()) return triangles_.empty() ? 0 : 2;
  // The corners give a figure that rules out most triangles whole.
  const float at_corners = greatest_over(triangles_, 0, [&](const Triangle& triangle, float& greatest, size_t& guess) {
    for (const Vec3 corner : triangle) {
      const Nearest found = other.nearest(corner, greatest, guess);
      guess = found.triangle;
      greatest = std::max(greatest, found.distance);
    }
  });
  return greatest_over(triangles_, at_corners, [&](const Triangle& triangle, float& greatest, size_t& guess) {
    other.raise_to_farthest(triangle, greatest, guess);
  });
}

}  // namespace lodchain
