// Edge functions: J. Pineda, "A parallel algorithm for polygon rasterization", 1988. Each pixel's result comes from its
// own coordinates, never from a neighbour's by stepping, so it is the same for any vector width.
//
// Loops over each triangle's own box would end unpredictably, which costs more than their pixels. So a batch is drawn
// in rounds: every triangle's first tile, then the second of those that have one, and so on.
#include "lodchain/measure/raster.hpp"

#include <utility>

#include "lodchain/profile.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lodchain/measure/raster.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lodchain/measure/light-inl.hpp"
#include "lodchain/measure/stencil-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lodchain::HWY_NAMESPACE {
namespace {

// Of two faces back to back, the one that faces the eye must win.
constexpr float front_bias = 1e-5F;
constexpr size_t batch_size = Corners::capacity;

// Triangles on the screen, where pixel centres are whole numbers. All are wound so that their area is positive.
struct alignas(64) Batch {
  template <typename T>
  using Column = std::array<T, batch_size>;
  Column<float> ax, ay, bx, by, cx, cy;
  Column<float> depth, depth_per_b, depth_per_c;
  Column<int32_t> face;
};

// Tiles are numbered row by row.
constexpr int column_bits = 5, tile_bits = 2 * column_bits;
constexpr int32_t tiles_across = 1 << column_bits, tile_count = 1 << tile_bits;
static_assert(tiles_across * tile_side == picture_size);

// The triangles of a batch that have tiles left to draw.
struct alignas(64) Queue {
  HWY_INLINE void push(Ints job, Ints box, hn::Mask<decltype(ints)> wanted) {
    hn::StoreU(hn::Compress(job, wanted), ints, &jobs[size]);
    hn::StoreU(hn::Compress(box, wanted), ints, &boxes[size]);
    size += hn::CountTrue(ints, wanted);
  }

  // Moves each on to its next tile, and drops those that were at their last.
  HWY_INLINE void advance() {
    const size_t count = std::exchange(size, 0);
    const Ints columns = hn::Set(ints, tiles_across - 1), tiles = hn::Set(ints, tile_count - 1);
    for (size_t i = 0; i < count; i += hn::Lanes(ints)) {
      const Ints job = hn::Load(ints, &jobs[i]), box = hn::Load(ints, &boxes[i]);
      const Ints step =
          hn::IfThenElse((job & columns) == (box & columns), hn::ShiftRight<tile_bits>(box), hn::Set(ints, 1));
      push(job + step, box, hn::And(hn::FirstN(ints, count - i), (job & tiles) != (box & tiles)));
    }
  }

  using List = std::array<int32_t, batch_size + most_lanes>;
  // In the low `tile_bits`, and above them.
  List jobs{};   // The tile to draw now, and the slot in the batch.
  List boxes{};  // The last tile, and the step from a row's end to the next row.
  size_t size = 0;
};

struct Point {
  Floats x, y;
};

// Twice the area between the origin and an edge. An edge gives its two triangles exactly opposite values.
HWY_INLINE Floats weight(Point from, Point to) {
  return from.x * to.y - from.y * to.x;
}

HWY_INLINE Point from(Point origin, Point point) {
  return {point.x - origin.x, point.y - origin.y};
}

struct Weights {
  HWY_INLINE Weights(Point a, Point b, Point c, Point pixel)
      : of_a(weight(from(pixel, b), from(pixel, c))),
        of_b(weight(from(pixel, c), from(pixel, a))),
        of_c(weight(from(pixel, a), from(pixel, b))) {}

  // Zero counts as inside, so no pixel falls between two triangles.
  HWY_INLINE Mask inside() const { return hn::Min(of_a, hn::Min(of_b, of_c)) >= all(0); }

  Floats of_a, of_b, of_c;
};

HWY_INLINE Point either(Mask first, Point a, Point b) {
  return {hn::IfThenElse(first, a.x, b.x), hn::IfThenElse(first, a.y, b.y)};
}

HWY_INLINE Floats reach(Vec3 axis, const Corners& corners, size_t corner, size_t slot) {
  const auto& [x, y, z] = corners.columns[corner];
  return along(axis, hn::Load(floats, &x[slot]), hn::Load(floats, &y[slot]), hn::Load(floats, &z[slot]));
}

HWY_INLINE Point project(const View& view, const Corners& corners, size_t corner, size_t slot) {
  return {all(view.middle[0]) + reach(view.right * view.scale, corners, corner, slot),
          all(view.middle[1]) - reach(view.up * view.scale, corners, corner, slot)};
}

HWY_INLINE Ints tile_of(Floats pixel) {
  return hn::ConvertTo(ints, pixel * all(1.0F / tile_side));
}

HWY_INLINE void enqueue(Point first, Point last, size_t slot, Mask alive, Queue& queue) {
  const Ints left = tile_of(first.x), right = tile_of(last.x);
  const Ints slots = hn::Iota(ints, 0) + hn::Set(ints, static_cast<int32_t>(slot));
  const Ints step = hn::Set(ints, tiles_across) + left - right;
  queue.push(hn::ShiftLeft<tile_bits>(slots) | hn::ShiftLeft<column_bits>(tile_of(first.y)) | left,
             hn::ShiftLeft<tile_bits>(step) | hn::ShiftLeft<column_bits>(tile_of(last.y)) | right,
             hn::RebindMask(ints, alive));
}

// Sets up one vector of triangles, and queues those that may cover a pixel.
HWY_INLINE void set_up(const View& view, const Corners& corners, size_t slot, bool culls_backs, Batch& batch,
                       Queue& queue) {
  const Point a = project(view, corners, 0, slot), p = project(view, corners, 1, slot),
              q = project(view, corners, 2, slot);
  const Floats end = all(picture_size - 1);
  const Point first{hn::Max(hn::Ceil(hn::Min(a.x, hn::Min(p.x, q.x))), all(0)),
                    hn::Max(hn::Ceil(hn::Min(a.y, hn::Min(p.y, q.y))), all(0))};
  const Point last{hn::Min(hn::Floor(hn::Max(a.x, hn::Max(p.x, q.x))), end),
                   hn::Min(hn::Floor(hn::Max(a.y, hn::Max(p.y, q.y))), end)};
  Mask alive = hn::And(first.x <= last.x, first.y <= last.y);
  const Point ap = from(a, p), aq = from(a, q);
  const Floats area = weight(ap, aq);
  const Mask front = area < all(0);  // The screen's y runs down.
  if (culls_backs) alive = hn::And(alive, front);
  if (hn::AllFalse(floats, alive)) return;

  const Point b = either(front, q, p), c = either(front, p, q);
  // Most boxes of a dense mesh hold one pixel, and most of those triangles miss it.
  const Mask may_hit = hn::Or(first.x + first.y < last.x + last.y, Weights(a, b, c, first).inside());
  alive = hn::And(hn::And(alive, may_hit), hn::Abs(area) >= all(1e-9F));
  enqueue(first, last, slot, alive, queue);

  const Floats depth = reach(view.towards_eye, corners, 0, slot), per_area = all(1) / hn::Abs(area);
  const Floats to_p = reach(view.towards_eye, corners, 1, slot) - depth;
  const Floats to_q = reach(view.towards_eye, corners, 2, slot) - depth;
  const LitFace face = LitFace::with_normal((aq.y * to_p - ap.y * to_q) * all(view.scale),
                                            (aq.x * to_p - ap.x * to_q) * all(view.scale), hn::Neg(area));
  hn::Store(face.bits, ints, &batch.face[slot]);
  hn::Store(a.x, floats, &batch.ax[slot]);
  hn::Store(a.y, floats, &batch.ay[slot]);
  hn::Store(b.x, floats, &batch.bx[slot]);
  hn::Store(b.y, floats, &batch.by[slot]);
  hn::Store(c.x, floats, &batch.cx[slot]);
  hn::Store(c.y, floats, &batch.cy[slot]);
  hn::Store(depth + hn::IfThenElseZero(front, all(front_bias)), floats, &batch.depth[slot]);
  hn::Store(hn::IfThenElse(front, to_q, to_p) * per_area, floats, &batch.depth_per_b[slot]);
  hn::Store(hn::IfThenElse(front, to_p, to_q) * per_area, floats, &batch.depth_per_c[slot]);
}

// The x of the pixels in each column of tiles, and their y in each row of tiles.
struct alignas(64) Coordinates {
  std::array<std::array<float, tile_pixels>, tiles_across> x, y;
};

constexpr Coordinates coordinates = [] {
  Coordinates table{};
  for (size_t tile = 0; tile < tiles_across; ++tile) {
    for (size_t i = 0; i < tile_pixels; ++i) {
      const size_t x = tile * tile_side + i % tile_side, y = tile * tile_side + i / tile_side;
      table.x[tile][i] = static_cast<float>(x);
      table.y[tile][i] = static_cast<float>(y);
    }
  }
  return table;
}();

HWY_INLINE void overwrite(Mask wins, int32_t value, int32_t* pixels) {
  hn::Store(hn::IfThenElse(hn::RebindMask(ints, wins), hn::Set(ints, value), hn::Load(ints, pixels)), ints, pixels);
}

// The triangles to draw, by their place in a scene or in a list.
struct InOrder {
  size_t at(size_t place) const { return place; }
  void fetch(const Scene& scene, size_t first, size_t count, Corners& corners) const {
    scene.fetch(first, count, corners);
  }
};

struct Listed {
  size_t at(size_t place) const { return triangles[place]; }
  void fetch(const Scene& scene, size_t first, size_t count, Corners& corners) const {
    scene.fetch(triangles.subspan(first, count), corners);
  }

  std::span<const uint32_t> triangles;
};

template <typename Order, typename Stencil>
HWY_INLINE void fill(const Batch& batch, Order order, size_t first, uint32_t job, Stencil& stencil, Raster& raster) {
  const size_t slot = job / tile_count, tile = job % tile_count;
  const auto triangle = static_cast<int32_t>(order.at(first + slot));
  const Point a{all(batch.ax[slot]), all(batch.ay[slot])}, b{all(batch.bx[slot]), all(batch.by[slot])};
  const Point c{all(batch.cx[slot]), all(batch.cy[slot])};
  for (size_t i = 0; i < tile_pixels; i += hn::Lanes(floats)) {
    const Point place{hn::Load(floats, &coordinates.x[tile % tiles_across][i]),
                      hn::Load(floats, &coordinates.y[tile / tiles_across][i])};
    const Weights weights(a, b, c, place);
    const Floats z = all(batch.depth[slot]) + weights.of_b * all(batch.depth_per_b[slot]) +
                     weights.of_c * all(batch.depth_per_c[slot]);
    const size_t pixel = tile * tile_pixels + i;
    const Floats nearest = hn::Load(floats, &raster.depths[pixel]);
    const Mask wins = stencil.covered(hn::And(weights.inside(), z > nearest), {triangle, pixel, place.x, place.y, z});
    hn::Store(hn::IfThenElse(wins, z, nearest), floats, &raster.depths[pixel]);
    overwrite(wins, batch.face[slot], &raster.faces[pixel]);
    if (raster.has_triangles) overwrite(wins, triangle, &raster.triangles[pixel]);
  }
}

template <typename Order, typename Stencil>
HWY_INLINE void draw(const Scene& scene, Order order, size_t begin, size_t end, std::span<const View> cameras,
                     std::span<Raster> rasters, Stencil stencil) {
  Corners corners;
  Batch batch;
  Queue queue;
  for (size_t first = begin; first < end; first += batch_size) {
    const size_t count = std::min(batch_size, end - first);
    order.fetch(scene, first, count, corners);
    for (size_t k = 0; k < cameras.size(); ++k) {
      const View view = cameras[k];  // A copy cannot alias the pixels, so its axes stay in registers.
      for (size_t slot = 0; slot < count; slot += hn::Lanes(floats)) {
        set_up(view, corners, slot, stencil.culls_backs, batch, queue);
      }
      for (; queue.size > 0; queue.advance()) {
        for (const int32_t job : std::span(queue.jobs).first(queue.size)) {
          fill(batch, order, first, job, stencil, rasters[k]);
        }
      }
    }
  }
}

}  // namespace

void clear(Raster& raster) {
  for (size_t pixel = 0; pixel < raster.depths.size(); pixel += hn::Lanes(floats)) {
    hn::Store(all(-std::numeric_limits<float>::infinity()), floats, &raster.depths[pixel]);
    hn::Store(hn::Zero(ints), ints, &raster.faces[pixel]);
    if (raster.has_triangles) hn::Store(hn::Set(ints, no_triangle), ints, &raster.triangles[pixel]);
  }
}

void draw_filled(const Scene& scene, size_t begin, size_t end, std::span<const View> cameras,
                 std::span<Raster> rasters) {
  draw(scene, InOrder(), begin, end, cameras, rasters, NoStencil());
}

void draw_open(const Scene& scene, const View& view, Raster& raster) {
  draw(scene, InOrder(), scene.solid_size(), scene.size(), {&view, 1}, {&raster, 1}, DitherStencil(scene, view));
}

void draw_list(const Scene& scene, const View& view, std::span<const uint32_t> triangles, size_t filled,
               Raster& raster) {
  clear(raster);
  draw(scene, Listed{triangles}, 0, filled, {&view, 1}, {&raster, 1}, NoStencil());
  if (filled == triangles.size()) return;
  draw(scene, Listed{triangles}, filled, triangles.size(), {&view, 1}, {&raster, 1}, DitherStencil(scene, view));
}

// Neighbouring pieces that are culled alike are drawn in one go.
void draw_culled(const Scene& scene, std::span<const Piece> pieces, std::span<const View> cameras, GameStencil stencil,
                 std::span<Raster> rasters) {
  for (auto first = pieces.begin(), last = first; first != pieces.end(); first = last) {
    while (last != pieces.end() && last->paint->double_sided == first->paint->double_sided) ++last;
    const size_t end = std::prev(last)->first_triangle + std::prev(last)->mesh->triangles();
    stencil.culls_backs = !first->paint->double_sided;
    draw(scene, InOrder(), first->first_triangle, end, cameras, rasters, stencil);
  }
}

void draw_game_solid(const Scene& scene, std::span<const View> cameras, const Pixels<float>& ceiling,
                     std::span<Raster> rasters) {
  for (Raster& raster : rasters) clear(raster);
  draw_culled(scene, scene.solid_pieces(), cameras, {ceiling}, rasters);
}

void draw_game_holed(const Scene& scene, const View& view, const Pixels<float>& ceiling, float width, Raster& raster) {
  AlphaReader reader(scene, view, width);
  draw_culled(scene, scene.pieces().subspan(scene.solid_pieces().size()), {&view, 1}, {ceiling, &reader}, {&raster, 1});
}

}  // namespace lodchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lodchain {

void draw_solid(const Scene& scene, std::span<const View> cameras, std::span<Raster> rasters) {
  const PhaseTimer timer(Phase::raster);
  for (Raster& raster : rasters) LODCHAIN_DISPATCH(clear)(raster);
  LODCHAIN_DISPATCH(draw_filled)(scene, 0, scene.solid_size(), cameras, rasters);
}

void draw_holed(const Scene& scene, const View& view, Holes holes, Raster& raster) {
  const PhaseTimer timer(Phase::raster);
  if (holes == Holes::open) return LODCHAIN_DISPATCH(draw_open)(scene, view, raster);
  LODCHAIN_DISPATCH(draw_filled)(scene, scene.solid_size(), scene.size(), {&view, 1}, {&raster, 1});
}

void draw_listed(const Scene& scene, const View& view, std::span<const uint32_t> triangles, Holes holes,
                 Raster& raster) {
  const PhaseTimer timer(Phase::raster);
  const auto first_open =
      holes == Holes::open ? std::ranges::lower_bound(triangles, scene.solid_size()) : triangles.end();
  LODCHAIN_DISPATCH(draw_list)(scene, view, triangles, first_open - triangles.begin(), raster);
}

void draw_solid_behind(const Scene& scene, std::span<const View> cameras, const Pixels<float>& ceiling,
                       std::span<Raster> rasters) {
  LODCHAIN_DISPATCH(draw_game_solid)(scene, cameras, ceiling, rasters);
}

void draw_holed_behind(const Scene& scene, const View& view, const Pixels<float>& ceiling, float width,
                       Raster& raster) {
  LODCHAIN_DISPATCH(draw_game_holed)(scene, view, ceiling, width, raster);
}

}  // namespace lodchain
#endif
