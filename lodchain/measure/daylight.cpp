// glTF's metal and roughness model, with GGX highlights (B. Walter and others, 2007) and Schlick's Fresnel term (1994).
#include "lodchain/measure/daylight.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lodchain/measure/daylight.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lodchain/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {
namespace {

constexpr float sunshine = 0.57F;  // How bright the sun makes a white face that is turned to it.
constexpr float sky_at_horizon = 0.4F, sky_rise = 0.2F, lamp = 0.9F, mean_lamp = 0.08F;
constexpr float plastic_reflectance = 0.04F, smoothest = 0.1F;

HWY_INLINE Floats positive(Floats value) {
  return hn::IfThenElseZero(value > all(0), value);
}

HWY_INLINE Floats mixed(Floats from, Floats to, Floats share) {
  return from + (to - from) * share;
}

HWY_INLINE Floats squared(Floats value) {
  return value * value;
}

struct Direction {
  Floats x, y, z;
};

// As from a camera three radii away. With parallel rays, the whole of a flat face would flash at once.
HWY_INLINE Direction towards_eye(const View& view, Floats column, Floats row) {
  const Floats per_pixel = all(1 / (3 * view.scale));
  const auto within = [](Floats slope) HWY_ATTR { return hn::Min(hn::Max(slope, all(-0.4F)), all(0.4F)); };
  const Floats right = within((all(view.middle[0]) - column) * per_pixel),
               up = within((row - all(view.middle[1])) * per_pixel);
  const Floats unit = all(1) / hn::Sqrt(all(1) + right * right + up * up);
  const auto axis = [&](float Vec3::* k) HWY_ATTR {
    return along({view.right.*k, view.up.*k, view.towards_eye.*k}, right, up, all(1)) * unit;
  };
  return {axis(&Vec3::x), axis(&Vec3::y), axis(&Vec3::z)};
}

// Brighter above, with four soft lamps round the horizon.
HWY_INLINE Floats sky(const Direction& to, Floats blur) {
  const Floats lamps = squared(squared(squared(to.x * to.x - to.z * to.z)));
  return all(sky_at_horizon) + all(sky_rise) * to.y + mixed(all(lamp) * lamps, all(mean_lamp), blur);
}

// Square roots stand in for sRGB's power.
HWY_INLINE Floats encoded(Floats linear) {
  const Floats root = hn::Sqrt(hn::Min(positive(linear), all(1)));
  return positive(all(0.97F) * root + all(0.14F) * hn::Sqrt(root) - all(0.055F) * root * root - all(0.055F));
}

HWY_INLINE void put(const std::array<Floats, 3>& linear, Quad& first) {
  hn::StoreInterleaved4(encoded(linear[0]), encoded(linear[1]), encoded(linear[2]), all(1), floats,
                        reinterpret_cast<float*>(&first));
}

}  // namespace

void light_batch(SurfelBatch& batch, size_t count, const View& view) {
  const Vec3 sun = view.right * 0.48F + view.up * 0.64F + view.towards_eye * 0.6F;
  for (size_t i = 0; i < count; i += hn::Lanes(floats)) {
    const auto load = [&](const SurfelBatch::Column& column) HWY_ATTR { return hn::Load(floats, &column[i]); };
    const Direction normal{load(batch.x), load(batch.y), load(batch.z)};
    const Direction eye = towards_eye(view, load(batch.column), load(batch.row));
    const Floats metal = load(batch.metalness), open = load(batch.occlusion);
    const Floats rough = hn::Max(load(batch.roughness), all(smoothest)), alpha = rough * rough;
    const Floats to_sun = positive(along(sun, normal.x, normal.y, normal.z));
    const Floats to_eye = hn::Min(positive(normal.x * eye.x + normal.y * eye.y + normal.z * eye.z), all(1));

    const Floats halfway = squared(to_sun + to_eye) / (all(2) + all(2) * along(sun, eye.x, eye.y, eye.z));
    const Floats spread = hn::Min(halfway, all(1)) * (alpha * alpha - all(1)) + all(1);
    const Floats masking = mixed(all(2) * to_sun * to_eye, to_sun + to_eye, alpha) + all(1e-4F);
    const Floats glint = all(0.5F * sunshine) * to_sun * alpha * alpha / (spread * spread * masking);
    const Floats twice = to_eye + to_eye;
    const Direction mirror{twice * normal.x - eye.x, mixed(twice * normal.y - eye.y, normal.y, alpha),
                           twice * normal.z - eye.z};
    const Floats mirrored = open * sky(mirror, hn::Min(all(2) * alpha, all(1)));
    const Floats scattered =
        all(sunshine) * to_sun + open * sky({normal.x, normal.y * all(2.0F / 3), normal.z}, all(1));
    const Floats grazing = squared(squared(all(1) - to_eye)) * (all(1) - to_eye) * (all(1) - rough);

    std::array<Floats, 3> lit;
    for (size_t k = 0; k < 3; ++k) {
      const Floats colour = load(batch.colour[k]), emission = load(batch.emission[k]);
      const Floats reflectance = mixed(all(plastic_reflectance), colour, metal);
      lit[k] = emission + colour * (all(1) - metal) * scattered + reflectance * glint +
               mixed(reflectance, all(1), grazing) * mirrored;
    }
    put(lit, batch.lit[i]);
  }
}

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lodchain {

void light_up(SurfelBatch& batch, size_t count, const View& view) {
  LODCHAIN_DISPATCH(light_batch)(batch, count, view);
}

}  // namespace lodchain
#endif
