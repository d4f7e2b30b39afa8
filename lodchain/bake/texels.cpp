#include "lodchain/bake/texels.hpp"

#include <tbb/parallel_for_each.h>

#include "lodchain/model.hpp"

namespace lodchain {

namespace {

constexpr float margin = 0.6F;

}  // namespace

std::array<Vec2, 2> Texels::steps(uint32_t triangle) const {
  const auto& [a, b, c] = triangles_[triangle];
  const float bx = b[0] - a[0], by = b[1] - a[1], cx = c[0] - a[0], cy = c[1] - a[1], area = bx * cy - by * cx;
  return {Vec2{cy / area, -by / area}, Vec2{-cx / area, bx / area}};
}

// Calls `visit` with each texel within the margin, and how far outside it is.
void Texels::for_each_near(uint32_t triangle, auto visit) const {
  const auto& [a, b, c] = triangles_[triangle];
  const auto [per_x, per_y] = steps(triangle);
  const std::array along{-per_x[0] - per_x[1], per_x[0], per_x[1]}, down{-per_y[0] - per_y[1], per_y[0], per_y[1]};
  std::array<float, 3> heights{};
  for (size_t k = 0; k < 3; ++k) heights[k] = 1 / std::sqrt(along[k] * along[k] + down[k] * down[k]);
  if (!std::isnormal(heights[0] * heights[1] * heights[2])) return;

  const auto first = [&](float place) {
    return static_cast<int>(std::ceil(std::clamp<float>(place - 0.5F, 0, side_)));
  };
  const auto [left, right] = std::minmax({a[0], b[0], c[0]});
  const auto [top, bottom] = std::minmax({a[1], b[1], c[1]});
  for (int y = first(top - margin), last = first(bottom + margin); y < last; ++y) {
    const float dy = static_cast<float>(y) + 0.5F - a[1];
    const std::array starts{1 + down[0] * dy, down[1] * dy, down[2] * dy};
    float from = left - margin, to = right + margin;
    for (size_t k = 0; k < 3; ++k) {
      const float crossing = a[0] - (margin / heights[k] + starts[k]) / along[k];
      if (along[k] > 0) from = std::max(from, crossing);
      if (along[k] < 0) to = std::min(to, crossing);
    }
    for (int x = first(from), end = first(to); x < end; ++x) {
      const float dx = static_cast<float>(x) + 0.5F - a[0];
      const float rest = starts[0] + along[0] * dx, u = starts[1] + along[1] * dx, v = starts[2] + along[2] * dx;
      visit(Texel{static_cast<uint32_t>(y * side_ + x), u, v},
            -std::min({rest * heights[0], u * heights[1], v * heights[2]}));
    }
  }
}

Texels::Texels(std::vector<Triangle> triangles, size_t side)
    : triangles_(std::move(triangles)), side_(side), owners_(side * side, no_index) {
  std::vector<uint8_t> gaps(owners_.size(), UINT8_MAX);
  for (uint32_t triangle = 0; triangle < triangles_.size(); ++triangle) {
    for_each_near(triangle, [&](Texel texel, float outside) {
      const auto gap = static_cast<uint8_t>(std::clamp(outside * 128 + 128, 0.0F, 254.0F));
      if (gap >= gaps[texel.index]) return;
      gaps[texel.index] = gap;
      owners_[texel.index] = triangle;
    });
  }
}

void Texels::list(uint32_t triangle, std::vector<Texel>& texels) const {
  texels.clear();
  for_each_near(triangle, [&](Texel texel, float /*outside*/) {
    if (owners_[texel.index] == triangle) texels.push_back(texel);
  });
}

// A distance transform in two sweeps: A. Rosenfeld and J. Pfaltz, "Sequential operations in digital picture
// processing", 1966.
void Texels::pad(std::span<Bitmap* const> maps) const {
  std::vector<uint16_t> distances(owners_.size());
  std::vector<uint32_t> nearest(owners_.size());
  for (uint32_t i = 0; i < nearest.size(); ++i) {
    nearest[i] = i;
    distances[i] = owners_[i] == no_index ? UINT16_MAX - 1 : 0;
  }
  const auto take = [&](size_t texel, size_t from) {
    if (distances[from] + 1 >= distances[texel]) return;
    distances[texel] = distances[from] + 1;
    nearest[texel] = nearest[from];
  };
  for (size_t row = 0; row < nearest.size(); row += side_) {
    for (size_t x = 0; x < side_; ++x) {
      if (distances[row + x] == 0) continue;
      if (x > 0) take(row + x, row + x - 1);
      if (row > 0) take(row + x, row + x - side_);
    }
  }
  for (size_t end = nearest.size(); end > 0; end -= side_) {
    for (size_t i = end; i-- > end - side_;) {
      if (distances[i] == 0) continue;
      if (i + 1 < end) take(i, i + 1);
      if (end < nearest.size()) take(i, i + side_);
    }
  }
  tbb::parallel_for_each(maps, [&](Bitmap* map) {
    for (size_t i = 0; i < map->pixels.size(); ++i) map->pixels[i] = map->pixels[nearest[i]];
  });
}

}  // namespace lodchain
