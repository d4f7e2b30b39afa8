// Glass is drawn in layers from the front: C. Everitt, "Interactive order-independent transparency", 2001.
#include "lodchain/measure/photo.hpp"

#include <utility>

#include "lodchain/measure/daylight.hpp"
#include "lodchain/measure/face.hpp"
#include "lodchain/measure/raster.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace {

// As far apart as any two of a graphics card's four samples are, on average.
constexpr std::array<Vec2, 2> offsets{{{-0.17F, -0.27F}, {0.17F, 0.27F}}};
constexpr size_t most_layers = 4;
constexpr uint8_t nearly_opaque = 250;
constexpr Rgba background{128, 128, 128, 0};
constexpr float no_ceiling = -std::numeric_limits<float>::infinity();

bool is_see_through(const Paint& paint) {
  return paint.is_blended() || paint.transmits();
}

// From a raster's order to a photo's.
size_t place_of(size_t pixel) {
  return Raster::y_of(pixel) * picture_size + Raster::x_of(pixel);
}

// Puts a colour in place of some of the background that shows through a pixel.
void add_behind(Rgba& pixel, Quad colour, float alpha) {
  const Quad front = to_quad(pixel);
  pixel = to_rgba(front + (colour - to_quad(background)) * (alpha * (1 - front[3])));
}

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
    photo.unlit.fill(background);
    for (size_t k = 0; k < offsets.size(); ++k) {
      photo.lit[k].fill(background);
      expose(scene, {cameras[k], shot.pixel, shot.near, shot.far}, k, photo);
    }
  }

 private:
  void expose(const Scene& scene, const Shot& shot, size_t sample, Photo& photo) {
    for (std::optional<Face>& face : faces_) face.reset();
    if (scene.solid_size() == scene.size()) {
      add_layer(scene, shot, sample, solids_[sample], photo);
      return;
    }
    ceiling_.fill(shot.near);
    for (size_t layer = 1;; ++layer) {
      layer_ = solids_[sample];
      if (layer <= most_layers) draw_holed_behind(scene, shot.view, ceiling_, shot.pixel * shot.view.scale, layer_);
      if (!add_layer(scene, shot, sample, layer_, photo)) return;
    }
  }

  // Lowers the ceiling to this layer, or ends it. Says whether anything behind can still show.
  bool add_layer(const Scene& scene, const Shot& shot, size_t sample, const Raster& raster, Photo& photo) {
    bool is_open = false;
    size_t count = 0;
    const auto add_batch = [&] {
      light_up(batch_, count, shot.view);
      for (size_t i = 0; i < count; ++i) {
        const size_t place = place_of(pixels_[i]);
        Rgba& lit = photo.lit[sample][place];
        add_behind(lit, batch_.lit[i], alphas_[i]);
        if (sample == 0) add_behind(photo.unlit[place], batch_.unlit[i], alphas_[i]);
        if (lit[3] >= nearly_opaque) continue;
        ceiling_[pixels_[i]] = raster.depths[pixels_[i]];
        is_open = true;
      }
      count = 0;
    };
    const bool has_holes = scene.solid_size() != scene.size();
    for (size_t pixel = 0; pixel < raster.triangles.size(); ++pixel) {
      const int32_t triangle = raster.triangles[pixel];
      if (triangle == no_triangle || raster.depths[pixel] < shot.far) continue;
      if (has_holes && std::exchange(ceiling_[pixel], no_ceiling) == no_ceiling) continue;
      // As on a graphics card, samples in one triangle are lit once.
      const size_t place = place_of(pixel);
      const bool is_bare = photo.lit[sample][place][3] == 0;
      if (sample == 0 && is_bare) fronts_[pixel] = triangle;
      if (sample > 0 && is_bare && photo.lit[0][place][3] > 0 && fronts_[pixel] == triangle) {
        photo.lit[sample][place] = photo.lit[0][place];
        continue;
      }
      std::optional<Face>& face = faces_[static_cast<size_t>(triangle) % faces_.size()];
      if (!face || face->triangle != triangle) face.emplace(scene.piece_of(triangle), triangle, shot.view, shot.pixel);
      const Surfel surfel = face->at(Raster::x_of(pixel), Raster::y_of(pixel));
      batch_.put(count, surfel, face->side, place);
      alphas_[count] = is_see_through(face->sampler.paint()) ? surfel.colour[3] : 1;
      pixels_[count] = static_cast<uint16_t>(pixel);
      if (++count == SurfelBatch::capacity) add_batch();
    }
    add_batch();
    return is_open;
  }

  std::array<Raster, offsets.size()> solids_;
  Raster layer_;
  // These two are laid out as a raster is.
  Pixels<float> ceiling_;
  Pixels<int32_t> fronts_;  // The nearest triangle of the first sample.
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
