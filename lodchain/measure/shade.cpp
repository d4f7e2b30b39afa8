#include "lodchain/measure/shade.hpp"

#include "lodchain/measure/coat.hpp"
#include "lodchain/profile.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lodchain/measure/shade.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lodchain/measure/light-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {
namespace {

// Black is lifted to this, as its highlights lift it in a game, or it would have no shape and match the background.
constexpr float darkest_paint = 0.15F;

// Consecutive pixels of one row, from as many tiles as they span.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_row(Tag tag, const int32_t* pixels) {
  if constexpr (hn::MaxLanes(Tag()) <= tile_side) {
    return hn::Load(tag, pixels);
  } else {
    const hn::Half<Tag> half;
    // Unqualified, since the scalar target has no such function.
    return Combine(tag, load_row(half, pixels + hn::Lanes(half) * tile_side), load_row(half, pixels));
  }
}

HWY_INLINE LitFace face_at(const Raster& raster, size_t pixel) {
  return {load_row(ints, &raster.faces[Raster::at(pixel % picture_size, pixel / picture_size)])};
}

HWY_INLINE bool is_background(const Raster& raster, size_t pixel) {
  return hn::AllFalse(floats, face_at(raster, pixel).is_covered());
}

HWY_INLINE void coat_row(const Raster& raster, size_t y, Coater& coater, CoatedRow& row) {
  const size_t lanes = hn::Lanes(floats);
  size_t left = 0, right = picture_size;
  while (left < right && is_background(raster, y * picture_size + left)) left += lanes;
  while (left < right && is_background(raster, y * picture_size + right - lanes)) right -= lanes;
  coater.coat(y, row, left, right);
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

HWY_INLINE void put(Ints grey, uint16_t* pixels) {
  hn::Store(hn::DemoteTo(greys, grey), greys, pixels);
}

HWY_INLINE void put_unlit(Floats colour, uint8_t* pixels) {
  constexpr hn::Rebind<uint8_t, decltype(floats)> bytes;
  hn::Store(hn::DemoteTo(bytes, hn::ConvertTo(ints, colour * all(255))), bytes, pixels);
}

HWY_INLINE void put_surface(Floats colour, Floats shade, size_t channel, size_t pixel, Pictures& pictures) {
  put(grey_of(colour * shade), &pictures.surface[channel][pixel]);
  put_unlit(colour, &pictures.unlit[channel][pixel]);
}

}  // namespace

// `looks`, and with it `surface` of a plain model.
void shade_faces(const Raster& raster, bool is_plain, Pictures& pictures) {
  for (size_t pixel = 0; pixel < raster.faces.size(); pixel += hn::Lanes(floats)) {
    const LitFace face = face_at(raster, pixel);
    put(face.looks(), &pictures.looks[pixel]);
    if (!is_plain) continue;
    put(face.surface(), &pictures.surface[0][pixel]);
    put_unlit(hn::IfThenElseZero(face.is_covered(), side_brightness(face.is_back())), &pictures.unlit[0][pixel]);
  }
}

void shade_coats(const Scene& scene, const View& view, const Raster& raster, Pictures& pictures) {
  const size_t channels = channels_of(scene.palette());
  Coater coater(scene, view, raster);
  CoatedRow row;
  for (size_t pixel = 0; pixel < raster.triangles.size(); pixel += hn::Lanes(floats)) {
    const size_t x = pixel % picture_size;
    if (x == 0) coat_row(raster, pixel / picture_size, coater, row);
    const Mask covered = face_at(raster, pixel).is_covered();
    if (hn::AllFalse(floats, covered)) {
      for (size_t channel = 0; channel < channels; ++channel) put_surface(all(0), all(0), channel, pixel, pictures);
      continue;
    }
    const Spread n(row.normals[x]), tint(row.tints[x]), texel(row.texels[x]);
    const Floats shade = surface_shade(cosine_to_light(n.x, n.y, n.z));
    const Floats side = hn::IfThenElseZero(covered, side_brightness(n.w > all(0)));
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

void develop(const Scene& scene, const View& view, Raster& raster, Pictures& pictures) {
  const auto shade_looks = [&](const Raster& drawn) {
    const PhaseTimer timer(Phase::shade);
    LODCHAIN_DISPATCH(shade_faces)(drawn, scene.palette().is_plain(), pictures);
  };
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
  LODCHAIN_DISPATCH(shade_coats)(scene, view, raster, pictures);
}

}  // namespace lodchain
#endif
