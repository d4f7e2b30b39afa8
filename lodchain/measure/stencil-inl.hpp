// Which of a triangle's pixels it covers. Highway includes this once for each instruction set, hence the toggling
// guard.
#if defined(LODCHAIN_STENCIL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LODCHAIN_STENCIL_INL
#undef LODCHAIN_STENCIL_INL
#else
#define LODCHAIN_STENCIL_INL
#endif

#include "lodchain/measure/facet.hpp"
#include "lodchain/measure/raster.hpp"
#include "lodchain/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {

constexpr float faintest = 0.02F;  // Any less alpha is not drawn.

// A run of one triangle's pixels.
struct Fragments {
  int32_t triangle;
  size_t pixel;  // The first one's place in a raster.
  Floats x, y, depth;
};

struct NoStencil {
  static constexpr bool culls_backs = false;
  static HWY_INLINE Mask covered(Mask inside, const Fragments& /*fragments*/) { return inside; }
};

// Looks up triangles' alpha, filtered over `width` pixels.
class AlphaReader {
 public:
  AlphaReader(const Scene& scene, const View& view, float width) : scene_(scene), view_(view), width_(width) {}

  struct Reading {
    Floats alpha;
    const Paint& paint;
  };

  HWY_INLINE Reading read(const Fragments& fragments) {
    Cover& cover = covers_[static_cast<size_t>(fragments.triangle) % covers_.size()];
    if (cover.triangle != fragments.triangle) cover = cover_of(fragments.triangle);
    const Floats x = fragments.x - all(cover.origin[0]), y = fragments.y - all(cover.origin[1]);
    Floats alpha = at(cover.colours, 3, x, y);
    if (const Bitmap* image = cover.image) {
      const Ints u = texel_at(at(cover.places, 0, x, y), image->width, cover.paint->mask.wrap_u);
      const Ints v = texel_at(at(cover.places, 1, x, y), image->height, cover.paint->mask.wrap_v);
      const Ints texels = hn::GatherIndex(ints, reinterpret_cast<const int32_t*>(image->pixels.data()),
                                          v * hn::Set(ints, static_cast<int32_t>(image->width)) + u);
      alpha = alpha * hn::ConvertTo(floats, hn::ShiftRight<24>(texels) & hn::Set(ints, 255)) * all(1.0F / 255);
    }
    return {alpha, *cover.paint};
  }

 private:
  struct Cover {
    int32_t triangle = no_triangle;
    Vec2 origin;
    Ramp colours;
    const Paint* paint;
    Ramp places;
    const Bitmap* image;
  };

  Cover cover_of(int32_t triangle) const {
    const Facet facet(scene_, view_, triangle);
    const Sampler& mask = facet.piece.paint->mask;
    Cover cover{triangle, facet.origin, facet.colours(), facet.piece.paint};
    if (mask.image == nullptr) return cover;
    cover.places = facet.places(mask);
    cover.image = &mask.image->nearest(mask.image->level_for(cover.places.per_x * width_, cover.places.per_y * width_));
    return cover;
  }

  static HWY_INLINE Floats at(const Ramp& ramp, size_t channel, Floats x, Floats y) {
    return all(ramp.start[channel]) + all(ramp.per_y[channel]) * y + all(ramp.per_x[channel]) * x;
  }

  static HWY_INLINE Ints texel_at(Floats place, size_t texels, Texture::Wrap wrap) {
    if (wrap == Texture::Wrap::repeat) place = place - hn::Floor(place);
    if (wrap == Texture::Wrap::mirror) place = hn::Abs(place - all(2) * hn::Round(place * all(0.5F)));
    const auto size = static_cast<float>(texels);
    return hn::ConvertTo(ints, hn::IfThenElseZero(place > all(0), hn::Min(place * all(size), all(size - 1))));
  }

  const Scene& scene_;
  const View& view_;
  float width_;
  std::array<Cover, Corners::capacity> covers_{};
};

// Ordered dithering (B. Bayer, 1973), so that what is behind shows through without any sorting of triangles.
class DitherStencil {
 public:
  static constexpr bool culls_backs = false;

  DitherStencil(const Scene& scene, const View& view) : reader_(scene, view, 1) {}

  HWY_INLINE Mask covered(Mask inside, const Fragments& fragments) {
    if (hn::AllFalse(floats, inside)) return inside;
    const Floats rank = hn::LoadU(floats, &order[fragments.pixel % tile_pixels]);
    const auto [alpha, paint] = reader_.read(fragments);
    if (paint.is_cut_out()) return hn::And(inside, alpha >= all(std::max(paint.cutoff, faintest)));
    const Floats cover = alpha * all(1 - 0.7F * paint.transmission);
    return hn::And(inside, cover > (rank + all(0.5F)) * all(1.0F / tile_pixels));
  }

 private:
  static constexpr std::array<float, tile_pixels> order{0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};

  AlphaReader reader_;
};

// What a game draws of the triangles behind a ceiling.
struct GameStencil {
  HWY_INLINE Mask covered(Mask inside, const Fragments& fragments) const {
    inside = hn::And(inside, fragments.depth < hn::Load(floats, &ceiling[fragments.pixel]));
    if (reader == nullptr || hn::AllFalse(floats, inside)) return inside;
    const auto [alpha, paint] = reader->read(fragments);
    if (paint.alpha == Material::Alpha::opaque) return inside;
    return hn::And(inside, alpha >= all(paint.is_cut_out() ? std::max(paint.cutoff, faintest) : faintest));
  }

  const Pixels<float>& ceiling;
  AlphaReader* reader;  // Null for solid triangles.
  bool culls_backs;
};

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
