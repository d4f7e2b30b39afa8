#include "lodchain/show/turntable.hpp"

#include <numbers>

#include <tbb/parallel_invoke.h>

#include "lodchain/image/png.hpp"
#include "lodchain/show/staging.hpp"

namespace lodchain {

namespace {

constexpr double degree = std::numbers::pi / 180;

View view_of(const Camera& camera, Film film) {
  View view = view_from({std::sin(camera.yaw * degree), std::cos(camera.yaw * degree)},
                        {std::sin(camera.pitch * degree), std::cos(camera.pitch * degree)});
  const double half = static_cast<double>(std::min(film.width, film.height)) / 2;
  view.scale = static_cast<float>(0.96 * half * camera.zoom);
  view.middle = {static_cast<float>(static_cast<double>(film.width - 1) / 2 + camera.right * half),
                 static_cast<float>(static_cast<double>(film.height - 1) / 2 + camera.down * half)};
  return view;
}

Scene scene_of(const StudiedLevel& level, uint32_t pose, const Stage& source) {
  if (!level.own) return {source, level.shape};
  const Model& own = *level.own->model;
  const Palette& palette = level.own->palette(source.palette);
  if (!level.is_foreign()) return scene_of_remade(own, palette, pose, source);
  return {{own, palette, nullptr, *level.own->frame}, own.shape};
}

Stage stage_beside(const StudiedLevel* level, uint32_t pose, const Study& study) {
  const Model& model = study.model();
  const bool is_posed = level != nullptr && !level->is_foreign();
  return {model, study.palette(), is_posed ? pose_of(model, pose, level->own != nullptr) : nullptr};
}

Bitmap with_straight_alpha(Bitmap picture) {
  for (Rgba& pixel : picture.pixels) {
    if (pixel[3] == 0 || pixel[3] == 255) continue;
    for (size_t k = 0; k < 3; ++k) pixel[k] = std::min(255, pixel[k] * 255 / pixel[3]);
  }
  return picture;
}

}  // namespace

Camera worst_camera(const Scores& scores) {
  const View& view = views[scores.surface < 1 ? scores.view : flattering_view];
  return {.yaw = std::round(std::atan2(view.right.z, view.right.x) / degree),
          .pitch = std::round(std::asin(view.towards_eye.y) / degree),
          .pose = scores.pose};
}

std::array<Bitmap, 2> draw_pair(const Study& study, const StudiedLevel& level, const Camera& camera, Showing showing,
                                Film film) {
  const Model& model = study.model();
  const Stage stage = stage_beside(&level, camera.pose, study);
  const View view = view_of(camera, film);
  const Finish finish = showing == Showing::wireframe ? Finish::wireframe : Finish::painted;
  Bitmap before, after, ground;
  tbb::parallel_invoke([&] { before = portrait(Scene(stage, model.shape), view, finish, film); },
                       [&] {
                         const Scene cut = scene_of(level, camera.pose, stage);
                         after = portrait(cut, view, finish, film);
                         if (showing == Showing::difference) ground = portrait(cut, view, Finish::clay, film);
                       });
  if (showing == Showing::difference) after = difference(before, after, std::move(ground));
  return {with_straight_alpha(std::move(before)), with_straight_alpha(std::move(after))};
}

std::string thumbnail_png(const Study& study, const StudiedLevel* level, Finish finish, size_t side) {
  const Stage stage = stage_beside(level, no_index, study);
  const Scene source(stage, study.model().shape);
  const View view = fitted(source, views[flattering_view], side, 0);
  return encode_png(with_straight_alpha(
      portrait(level == nullptr ? source : scene_of(*level, no_index, stage), view, finish, {side, side})));
}

}  // namespace lodchain
