// Glass is drawn in layers from the front: C. Everitt, "Interactive order-independent transparency", 2001.
#include "lodchain/measure/photo.hpp"

#include <utility>

#include "lodchain/measure/daylight.hpp"
#include "lodchain/measure/raster.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace {

// Edges are smoothed with two samples a pixel, at these offsets.
constexpr std::array<Vec2, 2> offsets{{{-0.2F, -0.3F}, {0.2F, 0.3F}}};
constexpr size_t most_layers = 4;
constexpr float nearly_opaque = 0.98F;
constexpr float no_ceiling = -std::numeric_limits<float>::infinity();

bool is_see_through(const Paint& paint) {
  return paint.is_blended() || paint.transmits();
}

// A triangle on the screen.
struct Face {
  Face(const Piece& piece, int32_t number, const View& view, float pixel) : triangle(number), sampler(piece, number) {
    const auto [a, b, c] = piece.vertices(number);
    const Vec3 first = piece.points[b] - piece.points[a], second = piece.points[c] - piece.points[a];
    origin = view.pixel_of(piece.points[a]);
    const Quad edges{dot(view.right, first), dot(view.up, first), dot(view.right, second), dot(view.up, second)};
    const float area = edges[0] * edges[3] - edges[1] * edges[2];
    side = area > 0 ? 1 : -1;
    inverse = Quad{edges[3], edges[2], -edges[1], -edges[0]} / (area * view.scale);
    // A graphics card filters over a pixel's longer side on the surface, and blurs more than a bake may.
    constexpr float blur = 1.7F, most_slant = 8;
    width = pixel * blur * std::min(most_slant, length(cross(first, second)) / std::abs(area));
  }

  Surfel at(size_t x, size_t y) const {
    const float dx = static_cast<float>(x) - origin[0], dy = static_cast<float>(y) - origin[1];
    const Quad weights = saturated(Quad{dx * inverse[0] + dy * inverse[1], dx * inverse[2] + dy * inverse[3]});
    return sampler.at(weights[0], weights[1], width);
  }

  int32_t triangle;
  SurfelSampler sampler;
  Vec2 origin;
  Quad inverse;  // From pixels to the weights of the second and third corners.
  float side, width;
};

// What has been seen at a pixel so far, multiplied by its alpha.
struct Layers {
  Quad lit, unlit;
};

class Darkroom {
 public:
  void develop(const Scene& scene, const Shot& shot, Photo& photo) {
    std::array<View, offsets.size()> cameras;
    for (size_t k = 0; k < offsets.size(); ++k) {
      cameras[k] = shot.view;
      for (const size_t axis : {0, 1}) cameras[k].middle[axis] += offsets[k][axis] * shot.pixel * shot.view.scale;
    }
    ceiling_.fill(shot.near);
    draw_solid_behind(scene, cameras, ceiling_, solids_);
    for (size_t k = 0; k < offsets.size(); ++k) expose(scene, {cameras[k], shot.pixel, shot.near}, k);
    for (size_t i = 0; i < photo.lit.size(); ++i) {
      const size_t pixel = Raster::at(i % picture_size, i / picture_size);
      const Layers &first = samples_[0][pixel], &second = samples_[1][pixel];
      photo.lit[i] = over_grey((first.lit + second.lit) / 2);
      photo.unlit[i] = over_grey((first.unlit + second.unlit) / 2);
    }
  }

 private:
  static Rgba over_grey(Quad colour) { return to_rgba(over(colour, Quad{0.5F, 0.5F, 0.5F})); }

  void expose(const Scene& scene, const Shot& shot, size_t sample) {
    samples_[sample].fill({});
    for (std::optional<Face>& face : faces_) face.reset();
    if (scene.solid_size() == scene.size()) {
      add_layer(scene, shot, sample, solids_[sample]);
      return;
    }
    ceiling_.fill(shot.near);
    for (size_t layer = 1;; ++layer) {
      layer_ = solids_[sample];
      if (layer <= most_layers) draw_holed_behind(scene, shot.view, ceiling_, shot.pixel * shot.view.scale, layer_);
      if (!add_layer(scene, shot, sample, layer_)) return;
    }
  }

  // Lowers the ceiling to this layer, or ends it. Says whether anything behind can still show.
  bool add_layer(const Scene& scene, const Shot& shot, size_t sample, const Raster& raster) {
    bool is_open = false;
    size_t count = 0;
    const auto add_batch = [&] {
      light_up(batch_, count, shot.view);
      for (size_t i = 0; i < count; ++i) {
        Layers& layers = samples_[sample][pixels_[i]];
        layers = {over(layers.lit, batch_.lit[i] * alphas_[i]), over(layers.unlit, batch_.unlit[i] * alphas_[i])};
        if (layers.lit[3] >= nearly_opaque) continue;
        ceiling_[pixels_[i]] = raster.depths[pixels_[i]];
        is_open = true;
      }
      count = 0;
    };
    const bool has_holes = scene.solid_size() != scene.size();
    for (size_t pixel = 0; pixel < raster.triangles.size(); ++pixel) {
      const int32_t triangle = raster.triangles[pixel];
      if (triangle == no_triangle) continue;
      if (has_holes && std::exchange(ceiling_[pixel], no_ceiling) == no_ceiling) continue;
      // As on a graphics card, samples in one triangle are lit once.
      const bool is_bare = samples_[sample][pixel].lit[3] == 0;
      if (sample == 0 && is_bare) fronts_[pixel] = triangle;
      if (sample > 0 && is_bare && samples_[0][pixel].lit[3] > 0 && fronts_[pixel] == triangle) {
        samples_[sample][pixel] = samples_[0][pixel];
        continue;
      }
      std::optional<Face>& face = faces_[static_cast<size_t>(triangle) % faces_.size()];
      if (!face || face->triangle != triangle) face.emplace(scene.piece_of(triangle), triangle, shot.view, shot.pixel);
      const Surfel surfel = face->at(Raster::x_of(pixel), Raster::y_of(pixel));
      batch_.put(count, surfel, face->side);
      alphas_[count] = is_see_through(face->sampler.paint()) ? surfel.colour[3] : 1;
      pixels_[count] = static_cast<uint16_t>(pixel);
      if (++count == SurfelBatch::capacity) add_batch();
    }
    add_batch();
    return is_open;
  }

  std::array<Raster, offsets.size()> solids_;
  Raster layer_;
  // These three are laid out as a raster is.
  Pixels<float> ceiling_;
  Pixels<int32_t> fronts_;  // The nearest triangle of the first sample.
  std::array<Pixels<Layers>, offsets.size()> samples_;
  std::array<std::optional<Face>, 64> faces_;
  SurfelBatch batch_;
  std::array<float, SurfelBatch::capacity> alphas_;
  std::array<uint16_t, SurfelBatch::capacity> pixels_;
};

}  // namespace

void take_photo(const Scene& scene, const Shot& shot, Photo& photo) {
  const PhaseTimer timer(Phase::close_up);
  thread_local const auto darkroom = std::make_unique_for_overwrite<Darkroom>();
  darkroom->develop(scene, shot, photo);
}

}  // namespace lodchain
