#include "lodchain/chain.hpp"

#include <utility>

#include <chrono>
#include "lodchain/measure/photo.hpp"
#include "lodchain/image/png.hpp"
#include "lodchain/bake/bake.hpp"
#include "lodchain/bake/baked_cutter.hpp"
#include "lodchain/fit/knob.hpp"
#include "lodchain/measure/close_up.hpp"
#include "lodchain/caps.hpp"
#include "lodchain/cut_chain.hpp"
#include "lodchain/formats/scaling.hpp"
#include "lodchain/repair/repair.hpp"

namespace lodchain {

std::vector<Level> make_chain(const Model& source, const LevelWriter& writer, const Settings& settings) {
  if (settings.cap_share > 0) return make_chain(source, writer, with_cap_as_count(settings, source));
  const Remaking remaking = writer.remaking();
  if (remaking == Remaking::none) return cut_chain(source, writer, settings);
  Repairs repairs;
  const std::optional<Model> objects = repair_objects(source, settings, repairs);
  const Model& original = objects ? *objects : source;
  if (K(WAY, 0) > 0) {
    auto t0 = std::chrono::steady_clock::now();
    const auto lap = [&](const char* name) { auto t = std::chrono::steady_clock::now(); if (getenv("DBG")) fprintf(stderr, "%s %.0f, ", name, std::chrono::duration<double>(t - t0).count() * 1000); t0 = t; };
    const Palette palette(original, 2048, Palette::Maps::all);
    lap("palette");
    std::vector<Model> levels;
    if (K(WAY, 0) == 1) {
      levels.push_back(remade_with(original, GuidedCutter(original, palette, settings).cut(1)));
    } else if (K(WAY, 0) == 4) {
      levels.push_back(remade_with(original, cut_chain(original, NoWriter(), settings)[0].shape));
    } else {
      const Baker baker(original, palette, settings.preset, remaking);
      lap("projector");
      const BlankCutter cutter(K(WAY, 0) == 2 ? blank_of(original, palette, settings) : wrapped_blank_of(original, palette, settings), palette, settings, repairs);
      lap("guide");
      Shape shape = cutter.cut(1).shape;
      lap("cut");
      levels.push_back(baker.bake(shape, cutter.treatments(), K(SIDE, 1024), repairs));
      lap("bake");
    }
    const CloseLook look = CloseUp(original, palette, CloseUp::Zoom::whole).judge(levels[0]);
    lap("judge");
    if (getenv("PIC")) {
      const Frame frame = frame_of(original);
      const Palette own(levels[0], 2048, Palette::Maps::all);
      const Scene a({original, palette}, original.shape), b({levels[0], own, nullptr, frame}, levels[0].shape);
      const size_t S = 640;
      Bitmap pic{3 * S, 2 * S, std::vector<Rgba>(6 * S * S)};
      auto p = std::make_unique<Photo[]>(2);
      for (size_t v = 0; v < 2; ++v) for (size_t ty = 0; ty < 5; ++ty) for (size_t tx = 0; tx < 5; ++tx) {
        const double yaw = K(YAW, 0.6) + v * 2.6, pitch = v ? -0.4 : 0.45;
        View view = view_from({sin(yaw), cos(yaw)}, {sin(pitch), cos(pitch)});
        view.scale = 340; view.middle = {320.F - 128 * tx, 320.F - 128 * ty};
        take_photo(a, {view, 1 / view.scale}, p[0]); take_photo(b, {view, 1 / view.scale}, p[1]);
        for (size_t i = 0; i < 128 * 128; ++i) {
          Rgba* o = &pic.pixels[(v * S + ty * 128 + i / 128) * 3 * S + tx * 128 + i % 128];
          for (size_t k = 0; k < 3; ++k) { o[0][k] = (p[0].lit[0][i][k] + p[0].lit[1][i][k]) / 2; o[S][k] = (p[1].lit[0][i][k] + p[1].lit[1][i][k]) / 2; o[2 * S][k] = std::min(255, 4 * std::abs(o[0][k] - o[S][k])); }
          o[0][3] = o[S][3] = o[2 * S][3] = 255;
        }
      }
      std::string png = encode_png(pic); FILE* f = fopen(getenv("PIC"), "wb"); fwrite(png.data(), 1, png.size(), f); fclose(f);
    }
    printf("RESULT %.2f %.2f %zu\n", look.error, look.score, count_triangles(levels[0].shape));
    fflush(stdout);
    if (!getenv("KEEP")) _Exit(0);
    std::vector<Level> chain(1);
    chain[0].bytes = finish(levels, writer, settings, repairs).levels[0];
    lap("finish");
    chain[0].remade = std::make_shared<Model>(std::move(levels[0]));
    return chain;
  }
  const RepairedSurfaces surfaces = repair_surfaces(original, settings, remaking, repairs);
  const Model& model = surfaces.model ? *surfaces.model : original;
  if (!model.is_remade && !needs_finish(model, settings, remaking)) return cut_chain(model, writer, settings);

  Settings with_shapes = settings;
  with_shapes.report = true;
  std::vector<Level> chain = cut_chain(model, NoWriter(), with_shapes);
  std::vector<Model> levels;
  for (Level& level : chain) levels.push_back(remade_with(model, std::exchange(level.shape, {})));
  RemadeFiles files = finish(levels, writer, settings, repairs);
  for (size_t i = 0; i < chain.size(); ++i) {
    chain[i].bytes = std::move(files.levels[i]);
    chain[i].remade = std::make_shared<Model>(std::move(levels[i]));
  }
  chain[0].repairs = std::move(repairs);
  chain[0].companions = std::move(files.companions);
  return chain;
}

std::vector<Level> make_chain(Source& source, const Settings& settings) {
  mark_uncut_parts(source.model, settings);
  scale_to_size(source, settings.size);
  return make_chain(source.model, source, settings);
}

}  // namespace lodchain
