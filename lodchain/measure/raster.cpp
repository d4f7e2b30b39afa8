// Edge functions: J. Pineda, "A parallel algorithm for polygon rasterization", 1988. Each pixel's result comes from its
// own coordinates, never from a neighbour's by stepping, so it is the same for any vector width.
#include "lodchain/measure/raster.hpp"

#include "lodchain/profile.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lodchain/measure/raster.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lodchain/measure/stencil-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {
namespace {

// Of two faces back to back, the one that faces the eye must win.
constexpr float front_bias = 1e-5F;
constexpr size_t batch_size = 256;

// Triangles on the screen, where pixel centres are whole numbers. All are wound so that their area is positive.
struct alignas(64) Batch {
  template <typename T>
  using Column = std::array<T, batch_size>;
  Column<float> ax, ay, bx, by, cx, cy;
  Column<float> depth, depth_per_b, depth_per_c;
  Column<int32_t> left, right, top, bottom;
  // Those whose box holds a pixel centre.
  std::array<int32_t, batch_size + most_lanes> survivors;
};

struct Point {
  Floats x, y, z;
};

HWY_INLINE Point project(const Scene& scene, size_t corner, size_t first, const View& view) {
  const Floats x = hn::LoadU(floats, scene.corners(corner, 0) + first);
  const Floats y = hn::LoadU(floats, scene.corners(corner, 1) + first);
  const Floats z = hn::LoadU(floats, scene.corners(corner, 2) + first);
  return {all(view.middle[0]) + along(view.right * view.scale, x, y, z),
          all(view.middle[1]) - along(view.up * view.scale, x, y, z), along(view.towards_eye, x, y, z)};
}

// Sets up one vector of triangles at `slot`, and returns those that may cover a pixel.
HWY_INLINE auto set_up(Point a, Point b, Point c, Batch& batch, size_t slot) {
  const Floats last = all(picture_size - 1);
  const Floats left = hn::Max(hn::Ceil(hn::Min(a.x, hn::Min(b.x, c.x))), all(0));
  const Floats right = hn::Min(hn::Floor(hn::Max(a.x, hn::Max(b.x, c.x))), last);
  const Floats top = hn::Max(hn::Ceil(hn::Min(a.y, hn::Min(b.y, c.y))), all(0));
  const Floats bottom = hn::Min(hn::Floor(hn::Max(a.y, hn::Max(b.y, c.y))), last);
  const Floats area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  const auto alive = hn::And(hn::And(left <= right, top <= bottom), hn::Abs(area) >= all(1e-9F));
  if (hn::AllFalse(floats, alive)) return alive;

  const auto front = area < all(0);  // The screen's y runs down.
  const Floats per_area = all(1) / hn::Abs(area);
  hn::Store(a.x, floats, &batch.ax[slot]);
  hn::Store(a.y, floats, &batch.ay[slot]);
  hn::Store(hn::IfThenElse(front, c.x, b.x), floats, &batch.bx[slot]);
  hn::Store(hn::IfThenElse(front, c.y, b.y), floats, &batch.by[slot]);
  hn::Store(hn::IfThenElse(front, b.x, c.x), floats, &batch.cx[slot]);
  hn::Store(hn::IfThenElse(front, b.y, c.y), floats, &batch.cy[slot]);
  hn::Store(a.z + hn::IfThenElseZero(front, all(front_bias)), floats, &batch.depth[slot]);
  hn::Store((hn::IfThenElse(front, c.z, b.z) - a.z) * per_area, floats, &batch.depth_per_b[slot]);
  hn::Store((hn::IfThenElse(front, b.z, c.z) - a.z) * per_area, floats, &batch.depth_per_c[slot]);
  hn::Store(hn::ConvertTo(ints, left), ints, &batch.left[slot]);
  hn::Store(hn::ConvertTo(ints, right), ints, &batch.right[slot]);
  hn::Store(hn::ConvertTo(ints, top), ints, &batch.top[slot]);
  hn::Store(hn::ConvertTo(ints, bottom), ints, &batch.bottom[slot]);
  return alive;
}

// An edge gives its two triangles exactly opposite values, and zero counts as inside, so no pixel falls between them.
template <typename Stencil>
HWY_INLINE void fill(const Batch& batch, size_t slot, int32_t triangle, const Stencil& stencil, Raster& raster) {
  const int32_t lanes = hn::Lanes(floats);
  const int32_t left = batch.left[slot], right = batch.right[slot], top = batch.top[slot], bottom = batch.bottom[slot];
  const Floats depth = all(batch.depth[slot]), per_b = all(batch.depth_per_b[slot]),
               per_c = all(batch.depth_per_c[slot]);
  const Floats a_y = all(batch.ay[slot]), b_y = all(batch.by[slot]), c_y = all(batch.cy[slot]);
  const Ints id = hn::Set(ints, triangle);
  const Ints lane = hn::Iota(ints, 0);
  for (int32_t column = left & -lanes; column <= right; column += lanes) {
    const Ints columns = lane + hn::Set(ints, column);
    const auto in_box =
        hn::RebindMask(floats, hn::And(columns > hn::Set(ints, left - 1), columns < hn::Set(ints, right + 1)));
    const Floats x = hn::ConvertTo(floats, columns);
    const Floats ax = all(batch.ax[slot]) - x, bx = all(batch.bx[slot]) - x, cx = all(batch.cx[slot]) - x;
    Floats y = all(static_cast<float>(top));
    for (int32_t row = top; row <= bottom; ++row, y = y + all(1)) {
      const Floats ay = a_y - y, by = b_y - y, cy = c_y - y;
      const Floats weight_a = bx * cy - by * cx, weight_b = cx * ay - cy * ax, weight_c = ax * by - ay * bx;
      const auto inside = hn::And(in_box, hn::Min(weight_a, hn::Min(weight_b, weight_c)) >= all(0));
      const size_t pixel = row * picture_size + column;
      const Floats z = depth + weight_b * per_b + weight_c * per_c;
      const Floats nearest = hn::Load(floats, &raster.depths[pixel]);
      const auto wins = stencil.covered(hn::And(inside, z > nearest), column, row);
      hn::Store(hn::IfThenElse(wins, z, nearest), floats, &raster.depths[pixel]);
      const Ints shown = hn::Load(ints, &raster.triangles[pixel]);
      hn::Store(hn::IfThenElse(hn::RebindMask(ints, wins), id, shown), ints, &raster.triangles[pixel]);
    }
  }
}

template <typename Stencil>
HWY_INLINE void draw(const Scene& scene, size_t begin, size_t end, const View& camera, Raster& raster) {
  const View view = camera;  // A copy cannot alias the pixels, so its axes stay in registers.
  const size_t lanes = hn::Lanes(floats);
  Batch batch;
  for (size_t first = begin; first < end; first += batch_size) {
    size_t survivors = 0;
    Ints slots = hn::Iota(ints, 0);
    for (size_t slot = 0; slot < std::min(batch_size, end - first); slot += lanes) {
      const size_t at = first + slot;
      const auto alive =
          set_up(project(scene, 0, at, view), project(scene, 1, at, view), project(scene, 2, at, view), batch, slot);
      hn::StoreU(hn::Compress(slots, hn::RebindMask(ints, alive)), ints, &batch.survivors[survivors]);
      survivors += hn::CountTrue(floats, alive);
      slots = slots + hn::Set(ints, lanes);
    }
    for (size_t i = 0; i < survivors; ++i) {
      const size_t slot = batch.survivors[i];
      fill(batch, slot, first + slot, Stencil(scene, camera, first + slot), raster);
    }
  }
}

}  // namespace

void clear(Raster& raster) {
  for (size_t pixel = 0; pixel < raster.depths.size(); pixel += hn::Lanes(floats)) {
    hn::Store(hn::Set(ints, no_triangle), ints, &raster.triangles[pixel]);
    hn::Store(all(-std::numeric_limits<float>::infinity()), floats, &raster.depths[pixel]);
  }
}

void draw_range(const Scene& scene, size_t begin, size_t end, const View& view, Holes holes, Raster& raster) {
  holes == Holes::open ? draw<AlphaStencil>(scene, begin, end, view, raster)
                       : draw<NoStencil>(scene, begin, end, view, raster);
}

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lodchain {

HWY_EXPORT(clear);
HWY_EXPORT(draw_range);

void draw_solid(const Scene& scene, const View& view, Raster& raster) {
  const PhaseTimer timer(Phase::raster);
  HWY_DYNAMIC_DISPATCH(clear)(raster);
  HWY_DYNAMIC_DISPATCH(draw_range)(scene, 0, scene.solid_size(), view, Holes::filled, raster);
}

void draw_holed(const Scene& scene, const View& view, Holes holes, Raster& raster) {
  const PhaseTimer timer(Phase::raster);
  HWY_DYNAMIC_DISPATCH(draw_range)(scene, scene.solid_size(), scene.size(), view, holes, raster);
}

}  // namespace lodchain
#endif
