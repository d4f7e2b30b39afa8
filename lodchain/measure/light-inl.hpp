// How both measures light a surface. Highway includes this once for each instruction set, hence the toggling guard.
#if defined(LODCHAIN_LIGHT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LODCHAIN_LIGHT_INL
#undef LODCHAIN_LIGHT_INL
#else
#define LODCHAIN_LIGHT_INL
#endif

#include "lodchain/measure/views.hpp"
#include "lodchain/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {

constexpr Vec3 light{0.3F, 0.5F, 0.81F};  // In the camera's axes, as are the normals below, which may have any length.
constexpr float ambient = 0.15F;
// The back of a face is lit as its front would be, only darker: folds still show, and so does a flipped face.
constexpr float back_brightness = 0.25F;

HWY_INLINE Floats cosine_to_light(Floats x, Floats y, Floats z) {
  return along(light, x, y, z) / hn::Sqrt(x * x + y * y + z * z);
}

HWY_INLINE Floats lit(Floats cosine) {
  return all(ambient) + all(1 - ambient) * cosine;
}

// Also takes NaN for 0.
HWY_INLINE Floats surface_shade(Floats cosine) {
  return lit(hn::IfThenElseZero(cosine > all(0), hn::Min(cosine, all(1))));
}

HWY_INLINE Floats side_brightness(Mask is_hidden_back) {
  return hn::IfThenElse(is_hidden_back, all(back_brightness), all(1));
}

HWY_INLINE Ints grey_of(Floats shade) {
  return hn::ConvertTo(ints, shade * all(full_brightness));
}

// A bare face in both measures: 16 bits of `looks`, 15 of `surface`, and whether it is the front.
struct LitFace {
  static HWY_INLINE LitFace with_normal(Floats x, Floats y, Floats z) {
    // ifile takes a face's normal from x and y in pixels and z in radii, which stretches it towards the eye.
    const Floats looks = surface_shade(hn::Abs(cosine_to_light(x, y, z * all(pixels_per_unit))));
    const Mask is_back = z < all(0);
    const Floats cosine = cosine_to_light(x, y, z);
    const Floats surface = side_brightness(is_back) * surface_shade(hn::IfThenElse(is_back, hn::Neg(cosine), cosine));
    const Ints one = hn::Set(ints, 1), side = hn::IfThenZeroElse(hn::RebindMask(ints, is_back), one);
    return {hn::ShiftLeft<16>(grey_of(looks)) | hn::AndNot(one, grey_of(surface)) | side};
  }

  HWY_INLINE Mask is_covered() const { return hn::RebindMask(floats, bits != hn::Zero(ints)); }
  HWY_INLINE Mask is_back() const { return hn::RebindMask(floats, (bits & hn::Set(ints, 1)) == hn::Zero(ints)); }
  HWY_INLINE Ints looks() const { return hn::ShiftRight<16>(bits) & hn::Set(ints, 0xFFFF); }
  HWY_INLINE Ints surface() const { return bits & hn::Set(ints, 0xFFFF); }

  Ints bits;
};

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
