#include "lodchain/chain.hpp"

#include <utility>

#include <chrono>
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
