#pragma once

#include "lodchain/measure/scene.hpp"
#include "lodchain/measure/views.hpp"

namespace lodchain {

// Values that change evenly over the screen, as all do on a triangle in an orthographic view.
struct Ramp {
  Quad start{}, per_x{}, per_y{};

  // In pixels from the triangle's first corner.
  Quad at(float x, float y) const { return start + per_x * x + per_y * y; }
};

// One triangle of a scene in one view. It must have an area there.
class Facet {
 public:
  Facet(const Scene& scene, const View& view, size_t triangle)
      : piece(scene.piece_of(triangle)), vertices_(piece.vertices(triangle)) {
    origin = view.pixel_of(corner(0));
    const Vec2 b = view.pixel_of(corner(1)), c = view.pixel_of(corner(2));
    const float bx = b[0] - origin[0], by = b[1] - origin[1], cx = c[0] - origin[0], cy = c[1] - origin[1];
    const float area = bx * cy - by * cx;
    is_front = area < 0;
    inverse_ = Quad{cy, -by, -cx, bx} / area;
  }

  Vec3 corner(size_t k) const { return piece.points[vertices_[k]]; }
  Vec3 normal() const { return unit_or(area_vector(corner(0), corner(1), corner(2)), {0, 1, 0}); }

  Ramp ramp(Quad a, Quad b, Quad c) const {
    return {a, (b - a) * inverse_[0] + (c - a) * inverse_[1], (b - a) * inverse_[2] + (c - a) * inverse_[3]};
  }

  template <typename T, typename ToQuad>
  Ramp ramp(const std::vector<T>& values, ToQuad to_quad) const {
    return ramp(to_quad(values[vertices_[0]]), to_quad(values[vertices_[1]]), to_quad(values[vertices_[2]]));
  }

  // The material's times the vertices', in linear light.
  Ramp colours() const {
    const Quad colour = piece.paint->colour;
    if (piece.mesh->colours.empty()) return {colour};
    return ramp(piece.mesh->colours, [&](Vec4 tint) { return std::bit_cast<Quad>(tint) * colour; });
  }

  Ramp places(const Sampler& sampler) const {
    if (piece.mesh->uvs.empty()) return {};
    return ramp(piece.mesh->uvs, [&](Vec2 uv) { return sampler.place(uv); });
  }

  const Piece& piece;
  Vec2 origin;  // The first corner's pixel.
  bool is_front;

 private:
  std::array<uint32_t, 3> vertices_;
  Quad inverse_;  // From pixels to the weights of the second and third corners.
};

}  // namespace lodchain
