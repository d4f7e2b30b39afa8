#include "lodchain/show/portrait.hpp"

#include <tbb/parallel_for.h>

#include "lodchain/measure/coat.hpp"
#include "lodchain/measure/directions.hpp"
#include "lodchain/measure/face.hpp"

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

// Measures from the nearest edge of one triangle, in samples.
class EdgeGauge {
 public:
  EdgeGauge(const Scene& scene, const View& view, size_t of_triangle) : triangle(of_triangle) {
    const Facet facet(scene, view, triangle);
    origin_ = facet.origin;
    const Ramp weights = facet.ramp(Quad{1, 0, 0}, Quad{0, 1, 0}, Quad{0, 0, 1});
    const Quad squares = weights.per_x * weights.per_x + weights.per_y * weights.per_y;
    const Quad heights = 1 / Quad{std::sqrt(squares[0]), std::sqrt(squares[1]), std::sqrt(squares[2]), 1};
    distances_ = {weights.start * heights, weights.per_x * heights, weights.per_y * heights};
  }

  float distance(size_t x, size_t y) const {
    const Quad here = distances_.at(static_cast<float>(x) - origin_[0], static_cast<float>(y) - origin_[1]);
    return std::min({here[0], here[1], here[2]});
  }

  size_t triangle;

 private:
  Vec2 origin_;
  Ramp distances_;  // From each edge.
};

// For each tile, row by row, the triangles whose boxes touch it. Without this every tile would set up all of them.
std::vector<std::vector<uint32_t>> bin(const Scene& scene, const View& view, size_t tile, size_t across, size_t down) {
  using Ints = int32_t __attribute__((vector_size(16)));
  std::vector<std::vector<uint32_t>> bins(across * down);
  // A vertex's first column and row, and its last ones negated, so that one minimum gives a triangle's box.
  std::vector<Ints> reaches;
  for (const Piece& piece : scene.pieces()) {
    reaches.resize(piece.points.size());
    std::ranges::transform(piece.points, reaches.begin(), [&](Vec3 point) {
      constexpr float slack = 0.01F, far = 1024;
      const auto [x, y] = view.pixel_of(point);
      const Quad tiles = (Quad{x, y, x, y} + 0.5F + Quad{-slack, -slack, slack, slack}) / static_cast<float>(tile);
      const Quad bounded = tiles > -1 ? (tiles < far ? tiles : far) : -1;
      return (__builtin_convertvector(bounded + 1, Ints) - 1) * Ints{1, 1, -1, -1};
    });
    const auto least = [](Ints a, Ints b) { return a < b ? a : b; };
    const Ints picture{0, 0, 1 - static_cast<int32_t>(across), 1 - static_cast<int32_t>(down)};
    const std::vector<uint32_t>& indices = piece.mesh->indices;
    for (size_t i = 0; i < indices.size(); i += 3) {
      Ints box = least(least(reaches[indices[i]], reaches[indices[i + 1]]), reaches[indices[i + 2]]);
      box = box > picture ? box : picture;
      for (int32_t row = box[1]; row <= -box[3]; ++row) {
        for (int32_t column = box[0]; column <= -box[2]; ++column) {
          bins[row * across + column].push_back(piece.first_triangle + i / 3);
        }
      }
    }
  }
  return bins;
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

  void paint(std::span<const uint32_t> triangles, Bitmap& picture) {
    const auto raster = std::make_unique_for_overwrite<Raster>();
    draw_listed(scene_, view_, triangles, finish_ == Finish::wireframe ? Holes::filled : Holes::open, *raster);
    Coater coater(scene_, view_, *raster);
    CoatedRow row;
    std::vector<Quad> sums(std::min(picture_size / samples_, picture.width - left_));
    const size_t width = sums.size() * samples_, height = std::min(picture_size, (picture.height - top_) * samples_);
    const int shift = std::countr_zero(samples_);
    const float share = 1 / static_cast<float>(samples_ * samples_);
    for (size_t y = 0; y < height; ++y) {
      coater.coat(y, row, 0, width);
      for (size_t x = 0; x < width; ++x) {
        const int32_t triangle = raster->triangles[Raster::at(x, y)];
        if (triangle != no_triangle) sums[x >> shift] += sample(row, triangle, x, y);
      }
      if ((y + 1) % samples_ != 0) continue;
      Rgba* pixel = &picture.pixels[(top_ + y / samples_) * picture.width + left_];
      for (Quad& sum : sums) *pixel++ = to_rgba(std::exchange(sum, Quad{}) * share);
    }
  }

 private:
  Quad painted(const CoatedRow& row, size_t triangle, size_t x, size_t y) {
    Quad colour = square_root(row.tints[x]) * row.texels[x] / 255;
    if (!scene_.palette().has_colour()) colour *= clay;
    if (!scene_.palette().has_relief_or_glow()) return lit(colour, row.normals[x]);
    const auto number = static_cast<int32_t>(triangle);
    if (!face_ || face_->triangle != number) face_.emplace(scene_.piece_of(triangle), number, view_, 1 / view_.scale);
    const Surfel surfel = face_->at(x, y);
    const Vec3 n = surfel.normal * face_->side;
    const Quad normal{dot(view_.right, n), dot(view_.up, n), dot(view_.towards_eye, n), row.normals[x][3]};
    const Quad shaded = lit(colour, normal);
    return saturated(square_root(shaded * shaded + surfel.emission));
  }

  Quad sample(const CoatedRow& row, size_t triangle, size_t x, size_t y) {
    if (finish_ == Finish::painted) return painted(row, triangle, x, y);
    const Quad plain = lit(clay, row.normals[x]);
    if (finish_ == Finish::clay) return plain;
    if (!gauge_ || gauge_->triangle != triangle) gauge_.emplace(scene_, view_, triangle);
    const float distance = gauge_->distance(x, y);
    const float half_width = 0.33F * static_cast<float>(samples_);
    return over(ink * saturated(Quad{} + (half_width + 0.5F - distance)) * 0.8F, plain);
  }

  const Scene& scene_;
  View view_;
  Finish finish_;
  size_t samples_, left_, top_;
  std::optional<EdgeGauge> gauge_;
  std::optional<Face> face_;
};

}  // namespace

View fitted(const Scene& scene, View view, size_t side, double lowered) {
  Box box;
  for (size_t triangle = 0; triangle < scene.size(); ++triangle) {
    for (size_t corner = 0; corner < 3; ++corner) {
      const Vec3 point = scene.corner(triangle, corner);
      box.add({dot(view.right, point), dot(view.up, point), 0});
    }
  }
  if (box.extent() < 1e-3) box = {{-1, -1, 0}, {1, 1, 0}};
  const double scale = 0.88 * static_cast<double>(side) / box.extent(), middle = static_cast<double>(side - 1) / 2;
  view.scale = static_cast<float>(scale);
  view.middle = {static_cast<float>(middle - box.centre().x * scale),
                 static_cast<float>(middle + lowered + box.centre().y * scale)};
  return view;
}

Bitmap portrait(const Scene& scene, const View& view, Finish finish, Film film) {
  const size_t samples = film.is_draft ? 1 : 2, tile = picture_size / samples;
  const size_t across = (film.width + tile - 1) / tile, down = (film.height + tile - 1) / tile;
  const auto bins = bin(scene, view, tile, across, down);
  Bitmap picture{film.width, film.height, std::vector<Rgba>(film.width * film.height)};
  tbb::parallel_for(size_t{0}, bins.size(), [&](size_t i) {
    if (bins[i].empty()) return;
    // Four samples each way average the pattern of holes away.
    const bool shows_holes = bins[i].back() >= scene.solid_size() && finish != Finish::wireframe && !film.is_draft;
    const size_t own_samples = shows_holes ? 4 : samples, step = picture_size / own_samples;
    const size_t left = i % across * tile, top = i / across * tile;
    for (size_t y = top; y < std::min(top + tile, film.height); y += step) {
      for (size_t x = left; x < std::min(left + tile, film.width); x += step) {
        TilePainter(scene, view, finish, own_samples, x, y).paint(bins[i], picture);
      }
    }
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
    if ((source.pixels[i][3] | level.pixels[i][3] | ground.pixels[i][3]) == 0) continue;
    const Quad change = to_quad(source.pixels[i]) - to_quad(level.pixels[i]);
    const float most = std::max({std::abs(change[0]), std::abs(change[1]), std::abs(change[2]), std::abs(change[3])});
    const Quad dim = to_quad(ground.pixels[i]) * Quad{0.42F, 0.45F, 0.52F, 1};
    ground.pixels[i] = to_rgba(over(heat((most - unseen) / (glaring - unseen)), dim));
  }
  return ground;
}

}  // namespace lodchain
