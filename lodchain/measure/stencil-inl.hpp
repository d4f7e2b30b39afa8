// Which of a triangle's pixels it covers. Highway includes this once for each instruction set, hence the toggling
// guard.
#if defined(LODCHAIN_STENCIL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LODCHAIN_STENCIL_INL
#undef LODCHAIN_STENCIL_INL
#else
#define LODCHAIN_STENCIL_INL
#endif

#include "lodchain/measure/facet.hpp"
#include "lodchain/measure/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {

struct NoStencil {
  NoStencil(const Scene& /*scene*/, const View& /*view*/, size_t /*triangle*/) {}
  static HWY_INLINE Mask covered(Mask inside, int32_t /*column*/, int32_t /*row*/) { return inside; }
};

// Ordered dithering (B. Bayer, 1973), so that what is behind shows through without any sorting of triangles.
class AlphaStencil {
 public:
  AlphaStencil(const Scene& scene, const View& view, size_t triangle) {
    const Facet facet(scene, view, triangle);
    origin_ = facet.origin;
    colours_ = facet.colours();
    mask_ = &facet.piece.paint->mask;
    if (mask_->image == nullptr) return;
    places_ = facet.places(*mask_);
    image_ = &mask_->image->nearest(mask_->image->level_for(places_.per_x, places_.per_y));
  }

  HWY_INLINE Mask covered(Mask inside, int32_t column, int32_t row) const {
    if (hn::AllFalse(floats, inside)) return inside;
    const Floats x = hn::ConvertTo(floats, hn::Iota(ints, 0) + hn::Set(ints, column)) - all(origin_[0]);
    const float y = static_cast<float>(row) - origin_[1];
    Floats alpha = at(colours_, 3, x, y);
    if (image_ != nullptr) {
      const Ints u = texel_at(at(places_, 0, x, y), image_->width, mask_->wrap_u);
      const Ints v = texel_at(at(places_, 1, x, y), image_->height, mask_->wrap_v);
      const Ints texels = hn::GatherIndex(ints, reinterpret_cast<const int32_t*>(image_->pixels.data()),
                                          v * hn::Set(ints, static_cast<int32_t>(image_->width)) + u);
      alpha = alpha * hn::ConvertTo(floats, hn::ShiftRight<24>(texels) & hn::Set(ints, 255)) * all(1.0F / 255);
    }
    return hn::And(inside, alpha > hn::LoadU(floats, &thresholds[row % 4][column % 4]));
  }

 private:
  static constexpr auto thresholds = [] {
    constexpr std::array<float, 16> order{0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};
    std::array<std::array<float, most_lanes + 4>, 4> rows{};
    for (size_t y = 0; y < rows.size(); ++y) {
      for (size_t x = 0; x < rows[y].size(); ++x) rows[y][x] = (order[4 * y + x % 4] + 0.5F) / 16;
    }
    return rows;
  }();

  static HWY_INLINE Floats at(const Ramp& ramp, size_t channel, Floats x, float y) {
    return all(ramp.start[channel] + ramp.per_y[channel] * y) + all(ramp.per_x[channel]) * x;
  }

  static HWY_INLINE Ints texel_at(Floats place, size_t texels, Texture::Wrap wrap) {
    if (wrap == Texture::Wrap::repeat) place = place - hn::Floor(place);
    if (wrap == Texture::Wrap::mirror) place = hn::Abs(place - all(2) * hn::Round(place * all(0.5F)));
    const auto size = static_cast<float>(texels);
    return hn::ConvertTo(ints, hn::IfThenElseZero(place > all(0), hn::Min(place * all(size), all(size - 1))));
  }

  Vec2 origin_;
  Ramp colours_, places_{};
  const Sampler* mask_;
  const Bitmap* image_ = nullptr;
};

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
