#include "lodchain/bake/unwrap/plane.hpp"

#include <numbers>

namespace lodchain::uv {

Rectangle bounds_of(std::span<const Point> points, Point turn) {
  Rectangle bounds;
  for (const Point point : points) bounds.add(point * turn);
  return bounds;
}

// Andrew's monotone chain.
std::vector<Point> convex_hull(std::vector<Point> points) {
  std::ranges::sort(points, {}, [](Point p) { return std::pair(p.real(), p.imag()); });
  std::vector<Point> hull;
  hull.reserve(points.size() + 1);
  for (int half = 0; half < 2; ++half) {
    const size_t first = hull.size();
    for (const Point p : points) {
      while (hull.size() >= first + 2 && cross(hull.back() - hull.end()[-2], p - hull.back()) <= 0) hull.pop_back();
      hull.push_back(p);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

double area_with_margin(std::span<const Point> hull, double margin) {
  double area = std::numbers::pi * margin * margin;
  for (Point last = hull.back(); const Point p : hull) {
    area += cross(last, p) / 2 + length(p - last) * margin;
    last = p;
  }
  return area;
}

Point best_turn(std::span<const Point> hull) {
  Point best = 1;
  double least = Rectangle::far;
  for (Point last = hull.back(); const Point p : hull) {
    const Point turn = conj(unit(p - last));
    const Rectangle box = bounds_of(hull, turn);
    if (box.width() * box.height() < least) {
      least = box.width() * box.height();
      best = box.width() >= box.height() ? turn : turned(turn);
    }
    last = p;
  }
  return best;
}

}  // namespace lodchain::uv
