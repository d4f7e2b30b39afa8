// Geometry in the plane. A point is a complex number, so that a product turns and scales it.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <span>
#include <vector>

namespace lodchain::uv {

using Point = std::complex<double>;

inline double dot(Point a, Point b) {
  return a.real() * b.real() + a.imag() * b.imag();
}

inline double cross(Point a, Point b) {
  return a.real() * b.imag() - a.imag() * b.real();
}

// Not `std::abs`, which is slow and may round differently on another system.
inline double length(Point a) {
  return std::sqrt(dot(a, a));
}

inline Point unit(Point a) {
  const double size = length(a);
  return size > 0 ? a * (1 / size) : 1;
}

// A quarter turn counter-clockwise.
inline Point turned(Point a) {
  return {-a.imag(), a.real()};
}

struct Rectangle {
  static constexpr double far = std::numeric_limits<double>::infinity();
  double left = far, right = -far, bottom = far, top = -far;

  void add(Point p) {
    left = std::min(left, p.real()), right = std::max(right, p.real());
    bottom = std::min(bottom, p.imag()), top = std::max(top, p.imag());
  }
  double width() const { return right - left; }
  double height() const { return top - bottom; }
};

// Of `points` times `turn`.
Rectangle bounds_of(std::span<const Point> points, Point turn = 1);

// Counter-clockwise. There must be at least two points.
std::vector<Point> convex_hull(std::vector<Point> points);

// The area of a convex polygon with a band of `margin` round it.
double area_with_margin(std::span<const Point> hull, double margin);

// The turn that gives a convex polygon its smallest box, lying on its long side.
Point best_turn(std::span<const Point> hull);

}  // namespace lodchain::uv
