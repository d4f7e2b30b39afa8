// Wang, Bovik, Sheikh and Simoncelli, "Image quality assessment: from error visibility to structural similarity", 2004.
// With d = p - q, SSIM is (1 - mean(d)^2 / (mean(p)^2 + mean(q)^2 + C1)) * (1 - var(d) / (var(p) + var(q) + C2)), a
// form that keeps its precision in floats. A window's sums are those of four 4 by 4 blocks. No sum runs across lanes.
#include "lodchain/measure/ssim.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lodchain/measure/ssim.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lodchain/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {
namespace {

constexpr size_t block = 4;
constexpr size_t blocks = picture_size / block;
constexpr size_t windows = blocks - 1;
constexpr float window_pixels = 4 * block * block;
constexpr float c1 = 0.01F * 0.01F * full_brightness * full_brightness;
constexpr float c2 = 0.03F * 0.03F * full_brightness * full_brightness;

enum Sum { of_p, of_q, of_squares, of_squared_difference, sum_count };

template <size_t Width>
struct alignas(64) Sums : std::array<std::array<float, Width>, sum_count> {};
using BlockRow = Sums<blocks + most_lanes>;

HWY_INLINE Floats load(const uint16_t* pixels) {
  return hn::ConvertTo(floats, hn::PromoteTo(ints, hn::Load(greys, pixels)));
}

HWY_INLINE void sum_blocks(const uint16_t* first, const uint16_t* second, BlockRow& row) {
  Sums<picture_size> columns;
  for (size_t x = 0; x < picture_size; x += hn::Lanes(floats)) {
    Floats sum_p = all(0), sum_q = all(0), squares = all(0), differences = all(0);
#pragma GCC unroll 4
    for (size_t y = 0; y < block; ++y) {
      const Floats p = load(first + y * picture_size + x), q = load(second + y * picture_size + x);
      sum_p = sum_p + p;
      sum_q = sum_q + q;
      squares = squares + (p * p + q * q);
      differences = differences + (p - q) * (p - q);
    }
    hn::Store(sum_p, floats, &columns[of_p][x]);
    hn::Store(sum_q, floats, &columns[of_q][x]);
    hn::Store(squares, floats, &columns[of_squares][x]);
    hn::Store(differences, floats, &columns[of_squared_difference][x]);
  }
  for (size_t sum = 0; sum < sum_count; ++sum) {
    for (size_t x = 0; x < blocks; x += hn::Lanes(floats)) {
      Floats a, b, c, d;
      hn::LoadInterleaved4(floats, &columns[sum][x * block], a, b, c, d);
      hn::Store((a + b) + (c + d), floats, &row[sum][x]);
    }
  }
}

HWY_INLINE Floats window_sum(const BlockRow& above, const BlockRow& below, Sum sum, size_t x) {
  return (hn::LoadU(floats, &above[sum][x]) + hn::LoadU(floats, &above[sum][x + 1])) +
         (hn::LoadU(floats, &below[sum][x]) + hn::LoadU(floats, &below[sum][x + 1]));
}

// For each column of windows.
struct alignas(64) Totals {
  std::array<float, blocks> loss{};  // 1 - SSIM, which is 0 for background.
  std::array<float, blocks> covered{};
};

// For each channel.
using BlockRows = std::array<BlockRow, 3>;

HWY_INLINE Floats loss_at(const BlockRow& above, const BlockRow& below, size_t x) {
  const Floats per_pixel = all(1 / window_pixels);
  const Floats p = window_sum(above, below, of_p, x), q = window_sum(above, below, of_q, x);
  const Floats means = (p * p + q * q) * per_pixel, shift = (p - q) * (p - q) * per_pixel;
  const Floats spread = window_sum(above, below, of_squares, x) - means;
  const Floats noise = window_sum(above, below, of_squared_difference, x) - shift;
  const Floats brightness = all(1) - shift / (means + all(c1 * window_pixels));
  const Floats structure = all(1) - noise / (spread + all(c2 * (window_pixels - 1)));
  return all(1) - brightness * structure;
}

HWY_INLINE void add_windows(const BlockRows& above, const BlockRows& below, size_t channels, Totals& totals) {
  for (size_t x = 0; x < blocks; x += hn::Lanes(floats)) {
    const Floats shown = window_sum(above[0], below[0], of_p, x) + window_sum(above[0], below[0], of_q, x);
    if (hn::AllTrue(floats, shown == all(0))) continue;
    Floats loss = loss_at(above[0], below[0], x);
    for (size_t k = 1; k < channels; ++k) loss = hn::Max(loss, loss_at(above[k], below[k], x));
    hn::Store(hn::Load(floats, &totals.loss[x]) + loss, floats, &totals.loss[x]);
    hn::Store(hn::Load(floats, &totals.covered[x]) + hn::Min(shown, all(1)), floats, &totals.covered[x]);
  }
}

// Of one row of blocks.
HWY_INLINE bool is_background(const uint16_t* first, const uint16_t* second) {
  auto any = hn::Zero(wide_greys);
  for (size_t at = 0; at < block * picture_size; at += hn::Lanes(wide_greys)) {
    any = hn::Or(any, hn::Or(hn::Load(wide_greys, first + at), hn::Load(wide_greys, second + at)));
  }
  return hn::AllTrue(wide_greys, any == hn::Zero(wide_greys));
}

}  // namespace

Similarity compare(std::span<const Picture> first, std::span<const Picture> second) {
  std::array<BlockRows, 2> rows{};
  Totals totals;
  for (size_t y = 0; y < blocks; ++y) {
    const size_t at = y * block * picture_size;
    const bool is_empty = is_background(&first[0][at], &second[0][at]);
    for (size_t k = 0; k < first.size(); ++k) {
      if (is_empty) {
        rows[y % 2][k] = {};
      } else {
        sum_blocks(&first[k][at], &second[k][at], rows[y % 2][k]);
      }
    }
    if (y > 0) add_windows(rows[(y - 1) % 2], rows[y % 2], first.size(), totals);
  }
  double loss = 0, covered = 0;
  for (size_t x = 0; x < windows; ++x) {
    loss += totals.loss[x];
    covered += totals.covered[x];
  }
  return {1 - loss / (windows * windows), 1 - loss / std::max(covered, 1.0)};
}

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lodchain {

Similarity ssim(std::span<const Picture> first, std::span<const Picture> second) {
  return LODCHAIN_DISPATCH(compare)(first, second);
}

}  // namespace lodchain
#endif
