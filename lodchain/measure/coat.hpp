#pragma once

#include "lodchain/measure/facet.hpp"
#include "lodchain/measure/raster.hpp"

namespace lodchain {

// What is at each pixel of one row, before it is lit. Only covered pixels are set.
struct alignas(64) CoatedRow {
  // In the camera's axes, of any length, and turned round on the back of a face. The fourth number is 1 where that
  // back is one that players would not be shown.
  std::array<Quad, picture_size> normals{};
  std::array<Quad, picture_size> tints{};   // The material's and the vertices' colour, in linear light.
  std::array<Quad, picture_size> texels{};  // From 0 to 255, in sRGB.
};

// Looks up normals, colours and textures for the triangles that a raster shows.
class Coater {
 public:
  Coater(const Scene& scene, const View& view, const Raster& raster) : scene_(scene), view_(view), raster_(raster) {}
  void coat(size_t y, CoatedRow& row, size_t left, size_t right);

 private:
  struct Ramps {
    Ramp normals, tints, places;
    const Sampler* texture;
    float level;
    Vec2 origin;
  };
  // A triangle, and how many had been set up before it.
  struct Seen {
    int32_t triangle = no_triangle;
    uint32_t number = 0;
  };
  struct Spot {
    uint16_t x, slot;
  };
  using Spots = std::array<Spot, picture_size>;
  static constexpr size_t remembered = 2 * picture_size;

  size_t find_spots(size_t y, size_t left, size_t right, Spots& spots);
  void set_up(size_t triangle, Ramps& ramps) const;

  const Scene& scene_;
  const View view_;
  const Raster& raster_;
  // Most of a row's triangles were in the row above.
  std::array<Seen, 4 * remembered> seen_{};
  uint32_t set_up_count_ = 0;
  std::array<Ramps, remembered> ramps_;  // A ring.
};

}  // namespace lodchain
