#include "lodchain/measure/shade.hpp"

#include "lodchain/measure/coat.hpp"
#include "lodchain/profile.hpp"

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
// Black is lifted to this, as its highlights lift it in a game, or it would have no shape and match the background.
constexpr float darkest_paint = 0.15F;

HWY_INLINE Floats lit(Floats cosine) {
  return all(ambient) + all(1 - ambient) * cosine;
}

// ifile takes a face's normal from x and y in pixels and z in radii, which stretches it towards the eye.
HWY_INLINE Floats looks_shade(Floats x, Floats y, Floats z) {
  const Floats stretched = z * all(pixels_per_unit);
  return lit(hn::Abs(along(light, x, y, stretched)) / hn::Sqrt(x * x + y * y + stretched * stretched));
}

// Also takes NaN for 0.
HWY_INLINE Floats surface_shade(Floats cosine) {
  return lit(hn::IfThenElseZero(cosine > all(0), hn::Min(cosine, all(1))));
}

// The back of a face is lit as its front would be, only darker: folds still show, and so does a flipped face.
HWY_INLINE Floats side_brightness(Mask covered, Mask is_hidden_back) {
  return hn::IfThenElseZero(covered, hn::IfThenElse(is_hidden_back, all(back_brightness), all(1)));
}

HWY_INLINE Mask is_covered(const Raster& raster, size_t pixel) {
  return hn::RebindMask(floats, hn::Load(ints, &raster.triangles[pixel]) > hn::Set(ints, no_triangle));
}

// Each of the four numbers of consecutive pixels.
struct Spread {
  HWY_INLINE explicit Spread(const Quad& first) {
    hn::LoadInterleaved4(floats, reinterpret_cast<const float*>(&first), x, y, z, w);
  }
  Floats x, y, z, w;
};

// A square root stands in for sRGB's curve.
HWY_INLINE Floats painted(Floats tint, Floats texel) {
  return all(darkest_paint) + all((1 - darkest_paint) / 255) * hn::Sqrt(tint) * texel;
}

HWY_INLINE void put(Floats shade, uint16_t* pixels) {
  hn::Store(hn::DemoteTo(greys, hn::ConvertTo(ints, shade * all(full_brightness))), greys, pixels);
}

HWY_INLINE void put_surface(Floats colour, Floats shade, size_t channel, size_t pixel, Pictures& pictures) {
  constexpr hn::Rebind<uint8_t, decltype(floats)> bytes;
  put(colour * shade, &pictures.surface[channel][pixel]);
  hn::Store(hn::DemoteTo(bytes, hn::ConvertTo(ints, colour * all(255))), bytes, &pictures.unlit[channel][pixel]);
}

}  // namespace

// `looks`, and with it `surface` of a plain model.
void shade_faces(const Scene& scene, const View& camera, const Raster& raster, Pictures& pictures) {
  const View view = camera;
  const bool is_plain = scene.palette().is_plain();
  for (size_t pixel = 0; pixel < raster.triangles.size(); pixel += hn::Lanes(floats)) {
    const Ints shown = hn::Load(ints, &raster.triangles[pixel]);
    const Mask covered = is_covered(raster, pixel);
    Floats looks = all(0), colour = all(0), shade = all(0);
    if (!hn::AllFalse(floats, covered)) {
      const Ints triangles = hn::Max(shown, hn::Zero(ints));
      const Floats nx = hn::GatherIndex(floats, scene.normals(0), triangles);
      const Floats ny = hn::GatherIndex(floats, scene.normals(1), triangles);
      const Floats nz = hn::GatherIndex(floats, scene.normals(2), triangles);
      const Floats x = along(view.right, nx, ny, nz), y = along(view.up, nx, ny, nz);
      const Floats z = along(view.towards_eye, nx, ny, nz);
      looks = hn::IfThenElseZero(covered, looks_shade(x, y, z));
      const Floats cosine = along(light, x, y, z);
      colour = side_brightness(covered, z < all(0));
      shade = surface_shade(hn::IfThenElse(z < all(0), hn::Neg(cosine), cosine));
    }
    put(looks, &pictures.looks[pixel]);
    if (is_plain) put_surface(colour, shade, 0, pixel, pictures);
  }
}

void shade_coats(const Scene& scene, const View& view, const Raster& raster, Pictures& pictures) {
  const size_t channels = channels_of(scene.palette());
  Coater coater(scene, view, raster);
  CoatedRow row;
  for (size_t pixel = 0; pixel < raster.triangles.size(); pixel += hn::Lanes(floats)) {
    const size_t x = pixel % picture_size;
    if (x == 0) coater.coat(pixel / picture_size, row);
    const Mask covered = is_covered(raster, pixel);
    if (hn::AllFalse(floats, covered)) {
      for (size_t channel = 0; channel < channels; ++channel) put_surface(all(0), all(0), channel, pixel, pictures);
      continue;
    }
    const Spread n(row.normals[x]), tint(row.tints[x]), texel(row.texels[x]);
    const Floats cosine = along(light, n.x, n.y, n.z) / hn::Sqrt(n.x * n.x + n.y * n.y + n.z * n.z);
    const Floats shade = surface_shade(cosine), side = side_brightness(covered, n.w > all(0));
    put_surface(painted(tint.x, texel.x) * side, shade, 0, pixel, pictures);
    if (channels == 1) continue;
    put_surface(painted(tint.y, texel.y) * side, shade, 1, pixel, pictures);
    put_surface(painted(tint.z, texel.z) * side, shade, 2, pixel, pictures);
  }
}

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lodchain {

HWY_EXPORT(shade_faces);
HWY_EXPORT(shade_coats);

void render(const Scene& scene, const View& view, Raster& raster, Pictures& pictures) {
  const auto shade_looks = [&](const Raster& drawn) {
    const PhaseTimer timer(Phase::shade);
    HWY_DYNAMIC_DISPATCH(shade_faces)(scene, view, drawn, pictures);
  };
  draw_solid(scene, view, raster);
  if (scene.solid_size() == scene.size()) {
    shade_looks(raster);
  } else {
    Raster filled = raster;  // ifile knows no alpha.
    draw_holed(scene, view, Holes::filled, filled);
    shade_looks(filled);
    draw_holed(scene, view, Holes::open, raster);
  }
  if (scene.palette().is_plain()) return;
  const PhaseTimer timer(Phase::shade);
  HWY_DYNAMIC_DISPATCH(shade_coats)(scene, view, raster, pictures);
}

}  // namespace lodchain
#endif
