// Short names for the kernels. Highway includes this once for each instruction set, hence the toggling guard.
#if defined(LODCHAIN_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LODCHAIN_LANES_INL
#undef LODCHAIN_LANES_INL
#else
#define LODCHAIN_LANES_INL
#endif

#include <hwy/highway.h>

#include "lodchain/geometry.hpp"
#include "lodchain/simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, most_lanes> floats;
constexpr hn::Rebind<int32_t, decltype(floats)> ints;
constexpr hn::Rebind<uint16_t, decltype(floats)> greys;
constexpr hn::CappedTag<uint16_t, 2 * most_lanes> wide_greys;
using Floats = hn::Vec<decltype(floats)>;
using Mask = hn::Mask<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;

HWY_INLINE Floats all(float value) {
  return hn::Set(floats, value);
}

// The dot product. Not MulAdd, which is fused on some instruction sets only.
HWY_INLINE Floats along(Vec3 axis, Floats x, Floats y, Floats z) {
  return all(axis.x) * x + all(axis.y) * y + all(axis.z) * z;
}

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
