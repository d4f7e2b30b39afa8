#include "lodchain/measure/flaws.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lodchain/measure/flaws.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lodchain/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<uint8_t, 4 * most_lanes> bytes;
using Values = hn::Vec<decltype(bytes)>;

// Of 255: a difference starts to count past the first, and counts in full after as much more as the second.
constexpr uint8_t tolerance = 12, whole_flaw = 32;
constexpr size_t margin = 2;  // Rows that the frame leaves empty.

// How far each pixel of one picture lies outside the range of the nine round it in the other.
HWY_INLINE Values excess(Values pixel, const uint8_t* other) {
  Values low = hn::Load(bytes, other), high = low;
#pragma GCC unroll 9
  for (ptrdiff_t k = 0; k < 9; ++k) {
    const Values neighbour = hn::LoadU(bytes, other + (k / 3 - 1) * static_cast<ptrdiff_t>(picture_size) + k % 3 - 1);
    low = hn::Min(low, neighbour);
    high = hn::Max(high, neighbour);
  }
  return hn::Max(hn::SaturatedSub(low, pixel), hn::SaturatedSub(pixel, high));
}

}  // namespace

double count_flaws(std::span<const FlatPicture> first, std::span<const FlatPicture> second, bool is_blurred) {
  const Values zero = hn::Zero(bytes), tolerated = hn::Set(bytes, tolerance);
  size_t covered = 0, flawed = 0;
  for (size_t at = margin * picture_size; at < first[0].size() - margin * picture_size; at += hn::Lanes(bytes)) {
    const auto shown = hn::Or(hn::Load(bytes, &first[0][at]), hn::Load(bytes, &second[0][at])) != zero;
    if (hn::AllFalse(bytes, shown)) continue;
    covered += hn::CountTrue(bytes, shown);
    Values worst = zero;
    for (size_t channel = 0; channel < first.size(); ++channel) {
      const uint8_t *p = &first[channel][at], *q = &second[channel][at];
      worst = hn::Max(worst, excess(hn::Load(bytes, q), p));
      if (!is_blurred) worst = hn::Max(worst, excess(hn::Load(bytes, p), q));
    }
    const Values flaws = hn::Min(hn::SaturatedSub(worst, tolerated), hn::Set(bytes, whole_flaw));
    if (hn::AllTrue(bytes, flaws == zero)) continue;
    alignas(64) std::array<uint8_t, 4 * most_lanes> lanes;
    hn::Store(flaws, bytes, lanes.data());
    uint16_t sum = 0;
    for (size_t lane = 0; lane < hn::Lanes(bytes); ++lane) sum += lanes[lane];
    flawed += sum;
  }
  return static_cast<double>(flawed) / whole_flaw / static_cast<double>(std::max<size_t>(covered, 1));
}

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lodchain {

double flawed_share(std::span<const FlatPicture> first, std::span<const FlatPicture> second, bool is_blurred) {
  return LODCHAIN_DISPATCH(count_flaws)(first, second, is_blurred);
}

}  // namespace lodchain
#endif
