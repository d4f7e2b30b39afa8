// Which triangle each texel of an atlas belongs to.
#pragma once

#include <functional>
#include <span>

#include "lodchain/geometry.hpp"
#include "lodchain/image/bitmap.hpp"

namespace lodchain {

class Texels {
 public:
  // In texels from the image's top left.
  using Triangle = std::array<Vec2, 3>;

  struct Texel {
    uint32_t index;  // In a bitmap.
    float u, v;      // The weights of the second and third corners at its centre, which may lie just outside.
  };

  // A triangle gets the texels whose centres it holds, and the free ones that its edges cross.
  Texels(std::vector<Triangle> triangles, size_t side);

  // Replaces `texels`.
  void list(uint32_t triangle, std::vector<Texel>& texels) const;
  // How the weights change from a texel to the next in its row, and in its column.
  std::array<Vec2, 2> steps(uint32_t triangle) const;
  // Gives every other texel the value of the nearest that has a triangle, so that no mipmap mixes in a stranger.
  void pad(std::span<Bitmap* const> maps) const;

 private:
  void for_each_near(uint32_t triangle, auto visit) const;

  std::vector<Triangle> triangles_;
  size_t side_;
  std::vector<uint32_t> owners_;
};

}  // namespace lodchain
