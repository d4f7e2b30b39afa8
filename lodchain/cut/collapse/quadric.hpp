#pragma once

#include "lodchain/geometry.hpp"

namespace lodchain {

// A weighted sum of squared distances from planes (Garland and Heckbert, Surface Simplification Using Quadric Error
// Metrics, 1997).
struct Quadric {
  Vec3d squares{}, products{}, linear{};  // The products are yz, zx and xy.
  double constant = 0, weight = 0;

  static Quadric of_plane(Vec3 unit_normal, Vec3 point, double weight) {
    const Vec3d n = unit_normal.as<double>();
    const double d = -dot(n, point.as<double>());
    return {Vec3d{n.x * n.x, n.y * n.y, n.z * n.z} * weight, Vec3d{n.y * n.z, n.z * n.x, n.x * n.y} * weight,
            n * (d * weight), d * d * weight, weight};
  }

  void add(const Quadric& other) {
    *this = {squares + other.squares, products + other.products, linear + other.linear, constant + other.constant,
             weight + other.weight};
  }

  double at(Vec3 point) const {
    const auto [x, y, z] = point.as<double>();
    return std::abs(dot(squares, {x * x, y * y, z * z}) +
                    2 * (dot(products, {y * z, z * x, x * y}) + dot(linear, {x, y, z})) + constant);
  }

  // Where it is least, with a spring of `pull` times its weight to `anchor`. Needs a weight.
  Vec3 lowest_near(Vec3 anchor, double pull) const {
    const double k = pull * weight;
    const Transform gradient{{squares.x + k, products.z, products.y},
                             {products.z, squares.y + k, products.x},
                             {products.y, products.x, squares.z + k},
                             linear - anchor.as<double>() * k};
    return gradient.inverse().offset.as<float>();
  }
};

}  // namespace lodchain
