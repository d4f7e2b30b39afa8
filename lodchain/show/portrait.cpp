#include "lodchain/show/portrait.hpp"

#include <tbb/parallel_for.h>

#include "lodchain/measure/coat.hpp"

namespace lodchain {

namespace {

constexpr Quad clay{0.80F, 0.78F, 0.74F, 1};
constexpr Quad ink{0.07F, 0.13F, 0.24F, 1};

// A key light from the upper right, a cool fill from the left, and a sheen that gives dark paint a shape.
Quad lit(Quad colour, Quad normal) {
  const Vec3 n = unit_or({normal[0], normal[1], normal[2]}, {0, 0, 1});
  const float key = std::max(dot(n, {0.42F, 0.56F, 0.71F}), 0.0F), fill = std::max(dot(n, {-0.8F, -0.2F, 0.56F}), 0.0F);
  Quad result = colour * (0.36F + 0.68F * key + Quad{0.10F, 0.12F, 0.16F} * fill) + 0.05F * key * key * key;
  if (normal[3] > 0) result *= 0.45F;
  result[3] = 1;
  return saturated(result);
}

// In samples, from the nearest edge of the triangle.
float distance_from_edge(const Scene& scene, const View& view, size_t triangle, float x, float y) {
  const Facet facet(scene, view, triangle);
  const Ramp weights = facet.ramp(Quad{1, 0, 0}, Quad{0, 1, 0}, Quad{0, 0, 1});
  const Quad here = weights.at(x - facet.origin[0], y - facet.origin[1]);
  const Quad squares = here * here / (weights.per_x * weights.per_x + weights.per_y * weights.per_y);
  return std::sqrt(std::min({squares[0], squares[1], squares[2]}));
}

// A portrait is drawn in tiles of the measure's size, with several samples each way for a pixel.
class TilePainter {
 public:
  TilePainter(const Scene& scene, const View& whole, Finish finish, size_t samples, size_t left, size_t top)
      : scene_(scene), view_(whole), finish_(finish), samples_(samples), left_(left), top_(top) {
    const auto factor = static_cast<float>(samples);
    view_.scale *= factor;
    view_.middle = {(whole.middle[0] - static_cast<float>(left) + 0.5F) * factor - 0.5F,
                    (whole.middle[1] - static_cast<float>(top) + 0.5F) * factor - 0.5F};
  }

  void paint(Bitmap& picture) const {
    const auto raster = std::make_unique_for_overwrite<Raster>();
    draw_solid(scene_, {&view_, 1}, {raster.get(), 1});
    draw_holed(scene_, view_, finish_ == Finish::wireframe ? Holes::filled : Holes::open, *raster);
    Coater coater(scene_, view_, *raster);
    CoatedRow row;
    std::vector<Quad> sums(picture_size / samples_);
    for (size_t y = 0; y < picture_size; ++y) {
      coater.coat(y, row);
      for (size_t x = 0; x < picture_size; ++x) {
        const int32_t triangle = raster->triangles[Raster::at(x, y)];
        if (triangle != no_triangle) sums[x / samples_] += sample(row, triangle, x, y);
      }
      if ((y + 1) % samples_ != 0) continue;
      Rgba* pixel = &picture.pixels[(top_ + y / samples_) * picture.width + left_];
      for (Quad& sum : sums) *pixel++ = to_rgba(std::exchange(sum, Quad{}) / static_cast<float>(samples_ * samples_));
    }
  }

 private:
  Quad sample(const CoatedRow& row, size_t triangle, size_t x, size_t y) const {
    if (finish_ == Finish::painted) {
      const Quad tint = row.tints[x];
      const Quad colour = Quad{std::sqrt(tint[0]), std::sqrt(tint[1]), std::sqrt(tint[2])} * row.texels[x] / 255;
      return lit(scene_.palette().has_colour() ? colour : colour * clay, row.normals[x]);
    }
    const Quad plain = lit(clay, row.normals[x]);
    if (finish_ == Finish::clay) return plain;
    const float distance = distance_from_edge(scene_, view_, triangle, static_cast<float>(x), static_cast<float>(y));
    const float half_width = 0.33F * static_cast<float>(samples_);
    return over(ink * saturated(Quad{} + (half_width + 0.5F - distance)) * 0.8F, plain);
  }

  const Scene& scene_;
  View view_;
  Finish finish_;
  size_t samples_, left_, top_;
};

}  // namespace

View fitted(const Scene& scene, View view) {
  Box box;
  for (size_t triangle = 0; triangle < scene.size(); ++triangle) {
    for (size_t corner = 0; corner < 3; ++corner) {
      const Vec3 point = scene.corner(triangle, corner);
      box.add({dot(view.right, point), dot(view.up, point), 0});
    }
  }
  if (box.extent() < 1e-3) box = {{-1, -1, 0}, {1, 1, 0}};
  constexpr double under_caption = 8;
  const double scale = 0.88 * portrait_size / box.extent(), middle = (portrait_size - 1) / 2.0;
  view.scale = static_cast<float>(scale);
  view.middle = {static_cast<float>(middle - box.centre().x * scale),
                 static_cast<float>(middle + under_caption + box.centre().y * scale)};
  return view;
}

Bitmap portrait(const Scene& scene, const View& view, Finish finish) {
  // Four each way average the pattern of holes away.
  const size_t samples = scene.solid_size() < scene.size() && finish != Finish::wireframe ? 4 : 2;
  const size_t tile = picture_size / samples, tiles = portrait_size / tile;
  Bitmap picture{portrait_size, portrait_size, std::vector<Rgba>(portrait_size * portrait_size)};
  tbb::parallel_for(size_t{0}, tiles * tiles, [&](size_t i) {
    TilePainter(scene, view, finish, samples, i % tiles * tile, i / tiles * tile).paint(picture);
  });
  return picture;
}

Quad heat(float difference) {
  const Quad ramps = saturated(Quad{difference * 2.5F, difference * 1.4F - 0.4F, difference * 2 - 1.5F, 0});
  return Quad{1, 0.15F + 0.85F * ramps[1], 0.1F + ramps[2], 1} * ramps[0];
}

Bitmap difference(const Bitmap& source, const Bitmap& level, Bitmap ground) {
  constexpr float unseen = 0.03F, glaring = 0.45F;
  for (size_t i = 0; i < ground.pixels.size(); ++i) {
    const Quad change = to_quad(source.pixels[i]) - to_quad(level.pixels[i]);
    const float most = std::max({std::abs(change[0]), std::abs(change[1]), std::abs(change[2]), std::abs(change[3])});
    const Quad dim = to_quad(ground.pixels[i]) * Quad{0.42F, 0.45F, 0.52F, 1};
    ground.pixels[i] = to_rgba(over(heat((most - unseen) / (glaring - unseen)), dim));
  }
  return ground;
}

}  // namespace lodchain
