#include "lodchain/measure/blemish.hpp"

#include <utility>

namespace lodchain {

namespace {

// Of 255: a difference starts to count past the first, and counts in full after as much more as the second.
constexpr int tolerance = 32, whole_flaw = 96;
constexpr size_t pixels = picture_size * picture_size;

// Has one number for each pixel, or four.
using Plane = std::vector<uint8_t>;

constexpr auto lower = [](uint8_t a, uint8_t b) { return std::min(a, b); };
constexpr auto higher = [](uint8_t a, uint8_t b) { return std::max(a, b); };

// The lowest or highest within `reach`. A row's ends meet those of its neighbours, so they are of no use.
Plane spread(Plane plane, size_t reach, auto pick) {
  const size_t size = plane.size(), channels = size / pixels;
  Plane next = plane;
  for (size_t pass = 0; pass < 2 * reach; ++pass) {
    const size_t step = pass % 2 == 0 ? channels : channels * picture_size;
    const uint8_t* from = plane.data();
    uint8_t* __restrict to = next.data();
    for (size_t i = step; i < size - step; ++i) to[i] = pick(from[i], pick(from[i - step], from[i + step]));
    plane.swap(next);
  }
  return plane;
}

Plane plane_of(const Photo& photo) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(photo.unlit.data());
  return {bytes, bytes + pixels * sizeof(Rgba)};
}

// How far each number of `own` lies outside the range round it in `other`.
Plane excess(Plane own, const Plane& other, size_t reach) {
  const Plane lows = spread(other, reach, lower), highs = spread(other, reach, higher);
  const uint8_t *low = lows.data(), *high = highs.data();
  uint8_t* __restrict value = own.data();
  for (size_t i = 0; i < pixels * sizeof(Rgba); ++i) value[i] = higher(value[i], low[i]) - lower(value[i], high[i]);
  return own;
}

Plane flaws_of(const Photo& first, const Photo& second, size_t reach) {
  const Plane a = plane_of(first), b = plane_of(second), lost = excess(a, b, reach), gained = excess(b, a, reach);
  Plane flaws(pixels);
  for (size_t y = reach; y < picture_size - reach; ++y) {
    for (size_t pixel = y * picture_size + reach; pixel < (y + 1) * picture_size - reach; ++pixel) {
      const auto most = [&](size_t k) { return higher(lost[4 * pixel + k], gained[4 * pixel + k]); };
      const int colour = std::clamp(std::max({most(0), most(1), most(2)}) - tolerance, 0, whole_flaw);
      // An outline that moves is less striking than a colour that changes.
      const bool is_outline = (a[4 * pixel + 3] == 0) != (b[4 * pixel + 3] == 0);
      flaws[pixel] = static_cast<uint8_t>(is_outline ? most(3) * whole_flaw / (4 * 255) : colour);
    }
  }
  return flaws;
}

// Takes the patch round `start` out of `flaws`.
Blemish take_patch(Plane& flaws, size_t start) {
  size_t sum = 0, sum_x = 0, sum_y = 0;
  std::vector<size_t> open{start};
  while (!open.empty()) {
    const size_t pixel = open.back();
    open.pop_back();
    if (pixel >= pixels || flaws[pixel] == 0) continue;
    const size_t weight = std::exchange(flaws[pixel], 0);
    sum += weight, sum_x += weight * (pixel % picture_size), sum_y += weight * (pixel / picture_size);
    open.insert(open.end(), {pixel - 1, pixel + 1, pixel - picture_size, pixel + picture_size});
  }
  return {static_cast<double>(sum) / whole_flaw, sum_x / sum, sum_y / sum};
}

}  // namespace

Blemish largest_blemish(const Photo& first, const Photo& second, size_t reach, size_t trim) {
  Plane flaws = spread(spread(flaws_of(first, second, reach), trim, lower), trim, higher);
  Blemish largest;
  for (size_t pixel = 0; pixel < pixels; ++pixel) {
    if (flaws[pixel] == 0) continue;
    const Blemish patch = take_patch(flaws, pixel);
    if (patch.pixels > largest.pixels) largest = patch;
  }
  return largest;
}

}  // namespace lodchain
