#include "lodchain/verdict.hpp"

#include <fmt/ranges.h>

#include "lodchain/cure.hpp"
#include "lodchain/image/decode.hpp"
#include "lodchain/image/header.hpp"
#include "lodchain/wording.hpp"

namespace lodchain {

namespace {

std::string shortfall(Scores scores, const Settings& settings) {
  std::vector<std::string> figures;
  const auto add = [&](std::string_view name, double score, double least) {
    // It must not round to the threshold itself.
    if (score < least)
      figures.push_back(fmt::format("`{}` is {:.3f}, under {}", name, std::min(score, least - 0.001), least));
  };
  add("surface", scores.surface, settings.surface);
  add("looks", scores.looks, settings.looks);
  return fmt::to_string(fmt::join(figures, ", and "));
}

void warn_of_lost_files(const Model& model, const Reading& reading, std::vector<std::string>& warnings) {
  std::map<std::string, Loss> lost = reading.lost_files;
  for (const Image& image : model.images) {
    if (!image.fault.empty() && decodable_size(image.bytes)) lost[image.name] = Loss::unreadable;
    if (is_cut_off(image.bytes)) lost[image.name] = Loss::unreadable;
  }
  constexpr std::array<std::pair<Loss, std::string_view>, 4> texts{{
      {Loss::missing, "cannot find {}; put {} beside the mesh"},
      {Loss::lfs_pointer, "Git LFS has left only a pointer for {}; fetch {} with `git lfs pull`"},
      {Loss::unreadable, "cannot read {}; save or export {} again"},
      {Loss::unknown_format, "the levels cannot hold {}; save {} as PNG or JPEG"},
  }};
  for (const auto& [loss, text] : texts) {
    std::vector<std::string> names;
    for (const auto& [name, its] : lost) {
      if (its == loss) names.push_back(name);
    }
    if (names.empty()) continue;
    warnings.push_back("lod0 lacks textures or materials: " +
                       fmt::format(fmt::runtime(text), some_of(names), names.size() > 1 ? "them" : "it"));
  }
}

}  // namespace

Readiness judge_lod0(const Model& model, const Level& lod0, const Settings& settings, const Reading& reading,
                     Remaking remaking, CapSearch search) {
  const Scores& scores = lod0.scores;
  std::vector<std::string> warnings;
  if (!passes(scores, settings)) {
    const bool is_unshown = scores.failing_object != no_index && !model.objects[scores.failing_object].is_shown();
    const std::string subject =
        is_unshown ? fmt::format("`{}` (hidden, or in another scene)", model.objects[scores.failing_object].name)
                   : "the model";
    warnings.push_back(
        fmt::format("lod0 does not look enough like {}: {}; {}", subject, shortfall(scores, settings),
                    search == CapSearch::on ? cure_for_likeness(model, lod0, settings, remaking) : "raise the cap"));
  }
  warn_of_lost_files(model, reading, warnings);
  const Model& own = lod0.remade ? *lod0.remade : model;
  Readiness readiness = check_for_roblox(own, lod0.shape.empty() ? own.shape : lod0.shape, settings, lod0.bytes.size());
  readiness.warnings.insert(readiness.warnings.begin(), warnings.begin(), warnings.end());
  return readiness;
}

// docs/measures.md has the same bands.
std::string praise_for(double surface) {
  const std::string_view words = surface >= 0.85  ? "is good: it is hard to tell from the model"
                                 : surface >= 0.6 ? "is good: it is a little coarser than the model"
                                                  : "just passes: it is plainly coarser than the model";
  return fmt::format("lod0 {} (surface {:.2f})", words, std::floor(surface * 100) / 100);
}

}  // namespace lodchain
