#include "lodchain/chain.hpp"

#include <utility>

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
