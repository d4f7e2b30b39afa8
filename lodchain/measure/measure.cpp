#include "lodchain/measure/measure.hpp"

#include <tbb/parallel_for.h>

#include "lodchain/measure/ssim.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace {

void render(const Scene& scene, const View& view, Pictures& pictures) {
  Raster raster;
  {
    const PhaseTimer timer(Phase::raster);
    rasterise(scene, view, raster);
  }
  const PhaseTimer timer(Phase::shade);
  shade(scene, view, raster, pictures);
}

}  // namespace

Reference::Reference(const Model& model)
    : model_(model), frame_(frame_of(model)), pictures_(std::make_unique_for_overwrite<Pictures[]>(views.size())) {
  const Scene scene(model, model.shape, frame_);
  tbb::parallel_for(size_t{0}, views.size(), [&](size_t view) { render(scene, views[view], pictures_[view]); });
}

Scores Reference::measure(const Shape& level) const {
  const Scene scene(model_, level, frame_);
  std::array<Scores, views.size()> scores;
  tbb::parallel_for(size_t{0}, views.size(), [&](size_t view) {
    Pictures pictures;
    render(scene, views[view], pictures);
    const PhaseTimer timer(Phase::ssim);
    scores[view] = {ssim(pictures_[view].looks, pictures.looks).everywhere,
                    ssim(pictures_[view].surface, pictures.surface).where_covered};
  });
  Scores worst;
  for (const Scores& view : scores) worst = {std::min(worst.looks, view.looks), std::min(worst.surface, view.surface)};
  return worst;
}

}  // namespace lodchain
