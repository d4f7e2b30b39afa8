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

struct NoStencil {
  static HWY_INLINE Mask covered(Mask inside, int32_t /*triangle*/, Floats /*x*/, Floats /*y*/, size_t /*in_tile*/) {
    return inside;
  }
};

// Ordered dithering (B. Bayer, 1973), so that what is behind shows through without any sorting of triangles.
class AlphaStencil {
 public:
  AlphaStencil(const Scene& scene, const View& view) : scene_(scene), view_(view) {}

  HWY_INLINE Mask covered(Mask inside, int32_t triangle, Floats x, Floats y, size_t in_tile) {
    if (hn::AllFalse(floats, inside)) return inside;
    Cover& cover = covers_[static_cast<size_t>(triangle) % covers_.size()];
    if (cover.triangle != triangle) cover = cover_of(triangle);
    x = x - all(cover.origin[0]);
    y = y - all(cover.origin[1]);
    Floats alpha = at(cover.colours, 3, x, y);
    if (const Bitmap* image = cover.image) {
      const Ints u = texel_at(at(cover.places, 0, x, y), image->width, cover.mask->wrap_u);
      const Ints v = texel_at(at(cover.places, 1, x, y), image->height, cover.mask->wrap_v);
      const Ints texels = hn::GatherIndex(ints, reinterpret_cast<const int32_t*>(image->pixels.data()),
                                          v * hn::Set(ints, static_cast<int32_t>(image->width)) + u);
      alpha = alpha * hn::ConvertTo(floats, hn::ShiftRight<24>(texels) & hn::Set(ints, 255)) * all(1.0F / 255);
    }
    return hn::And(inside, alpha > (hn::LoadU(floats, &order[in_tile]) + all(0.5F)) * all(1.0F / tile_pixels));
  }

 private:
  struct Cover {
    int32_t triangle = no_triangle;
    Vec2 origin;
    Ramp colours;
    const Sampler* mask;
    Ramp places;
    const Bitmap* image;
  };

  static constexpr std::array<float, tile_pixels> order{0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};

  Cover cover_of(int32_t triangle) const {
    const Facet facet(scene_, view_, triangle);
    const Sampler& mask = facet.piece.paint->mask;
    Cover cover{triangle, facet.origin, facet.colours(), &mask};
    if (mask.image == nullptr) return cover;
    cover.places = facet.places(mask);
    cover.image = &mask.image->nearest(mask.image->level_for(cover.places.per_x, cover.places.per_y));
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
  std::array<Cover, Corners::capacity> covers_{};
};

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
