#pragma once

#include <array>

#include "lodchain/geometry.hpp"
#include "lodchain/measure/picture.hpp"

namespace lodchain {

constexpr float pixels_per_unit = 0.48F * picture_size;

// An orthographic camera on the unit sphere.
struct View {
  Vec3 right, up, towards_eye;    // Unit axes.
  float scale = pixels_per_unit;  // More shows one tile of a larger picture.
  Vec2 middle{(picture_size - 1) / 2.0F, (picture_size - 1) / 2.0F};

  // Pixel centres are whole numbers.
  Vec2 pixel_of(Vec3 point) const {
    return {middle[0] + dot(right * scale, point), middle[1] - dot(up * scale, point)};
  }
};

struct Angle {
  double sin, cos;
};

// `yaw` turns round the mesh, and `pitch` rises from its side.
constexpr View view_from(Angle yaw, Angle pitch) {
  const auto axis = [](double x, double y, double z) {
    return Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  };
  return {axis(yaw.cos, 0, yaw.sin), axis(pitch.sin * yaw.sin, pitch.cos, -pitch.sin * yaw.cos),
          axis(-pitch.cos * yaw.sin, pitch.sin, pitch.cos * yaw.cos)};
}

// ifile's sixteen: every 45 degrees round the mesh, from 15 degrees above and 35 below. The sines are written out, as
// the C library's differ from one processor to the next.
constexpr std::array<View, 16> views = [] {
  constexpr double diagonal = 0.70710678118654752;
  constexpr std::array<double, 8> sines{0, diagonal, 1, diagonal, 0, -diagonal, -1, -diagonal};
  constexpr std::array<Angle, 2> pitches{{{0.25881904510252076, 0.96592582628906829},  //
                                          {-0.57357643635104610, 0.81915204428899179}}};
  std::array<View, 16> all;
  for (size_t i = 0; i < all.size(); ++i) all[i] = view_from({sines[i / 2], sines[(i / 2 + 2) % 8]}, pitches[i % 2]);
  return all;
}();

}  // namespace lodchain
