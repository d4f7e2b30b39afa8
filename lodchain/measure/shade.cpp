#include "lodchain/measure/shade.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lodchain/measure/shade.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lodchain/measure/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {
namespace {

constexpr Vec3 light{0.3F, 0.5F, 0.81F};  // In the camera's axes.
constexpr float ambient = 0.15F;
constexpr float back_brightness = 0.25F;

HWY_INLINE Floats lit(Floats cosine) {
  return all(ambient) + all(1 - ambient) * cosine;
}

// ifile takes a face's normal from x and y in pixels and z in radii, which stretches it towards the eye.
HWY_INLINE Floats looks_shade(Floats x, Floats y, Floats z) {
  const Floats stretched = z * all(pixels_per_unit);
  return lit(hn::Abs(along(light, x, y, stretched)) / hn::Sqrt(x * x + y * y + stretched * stretched));
}

// The back of a face is lit as its front would be, only darker: folds still show, and so does a flipped face.
HWY_INLINE Floats surface_shade(Floats x, Floats y, Floats z) {
  const Floats cosine = along(light, x, y, z);
  const auto back = z < all(0);
  const Floats shade = lit(hn::Max(hn::IfThenElse(back, hn::Neg(cosine), cosine), all(0)));
  return hn::IfThenElse(back, shade * all(back_brightness), shade);
}

HWY_INLINE void put(Floats shade, uint16_t* pixels) {
  hn::Store(hn::DemoteTo(greys, hn::ConvertTo(ints, shade * all(full_brightness))), greys, pixels);
}

}  // namespace

void shade_pixels(const Scene& scene, const View& camera, const Raster& raster, Pictures& pictures) {
  const View view = camera;
  for (size_t pixel = 0; pixel < raster.triangles.size(); pixel += hn::Lanes(floats)) {
    const Ints shown = hn::Load(ints, &raster.triangles[pixel]);
    const auto covered = hn::RebindMask(floats, shown > hn::Set(ints, no_triangle));
    Floats looks = all(0), surface = all(0);
    if (!hn::AllFalse(floats, covered)) {
      const Ints triangles = hn::Max(shown, hn::Zero(ints));
      const Floats nx = hn::GatherIndex(floats, scene.normals(0), triangles);
      const Floats ny = hn::GatherIndex(floats, scene.normals(1), triangles);
      const Floats nz = hn::GatherIndex(floats, scene.normals(2), triangles);
      const Floats x = along(view.right, nx, ny, nz), y = along(view.up, nx, ny, nz);
      const Floats z = along(view.towards_eye, nx, ny, nz);
      looks = hn::IfThenElseZero(covered, looks_shade(x, y, z));
      surface = hn::IfThenElseZero(covered, surface_shade(x, y, z));
    }
    put(looks, &pictures.looks[pixel]);
    put(surface, &pictures.surface[pixel]);
  }
}

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lodchain {

HWY_EXPORT(shade_pixels);

void shade(const Scene& scene, const View& view, const Raster& raster, Pictures& pictures) {
  HWY_DYNAMIC_DISPATCH(shade_pixels)(scene, view, raster, pictures);
}

}  // namespace lodchain
#endif
