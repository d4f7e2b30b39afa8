#include "lodchain/verdict.hpp"

#include <fmt/ranges.h>

#include "lodchain/caps.hpp"
#include "lodchain/image/decode.hpp"
#include "lodchain/image/header.hpp"
#include "lodchain/loading.hpp"
#include "lodchain/wording.hpp"

namespace lodchain {

namespace {

// The search ends when a cap that passes is within this factor of one that fails.
constexpr double near_enough = 1.2;

struct PassingCap {
  size_t cap;
  size_t largest_object;
};

// Up, to two significant digits.
size_t rounded(double count) {
  size_t unit = 1;
  while (count > 100 * unit) unit *= 10;
  return static_cast<size_t>(std::ceil(count / unit)) * unit;
}

std::optional<PassingCap> try_cap(const Model& model, Settings settings, size_t cap) {
  settings.cap = cap;
  settings.levels = 1;
  settings.report = true;
  std::vector<Level> chain;
  if (failure_of([&] { chain = make_chain(model, NoWriter(), settings); })) return std::nullopt;
  if (!passes(chain[0].scores, settings)) return std::nullopt;
  PassingCap found{cap};
  for (const std::vector<uint32_t>& parts : parts_by_object(model)) {
    if (parts.empty() || model.is_helper(parts[0])) continue;
    found.largest_object = std::max(found.largest_object, count_triangles(chain[0].shape, parts));
  }
  return found;
}

// Scores do not always rise with the cap, so this gives only a cap that it has tried.
std::optional<PassingCap> find_passing_cap(const Model& model, const Settings& settings) {
  size_t low = settings.cap, high = rounded(drawn_triangles(model, model.shape));
  std::optional<PassingCap> best;
  while (high > low * near_enough) {
    const size_t middle = rounded(std::sqrt(static_cast<double>(low) * high));
    if (middle >= high) break;
    const auto found = try_cap(model, settings, middle);
    (found ? high : low) = middle;
    if (found) best = found;
  }
  return best ? best : try_cap(model, settings, high);
}

std::string cure_for_likeness(const Model& model, const Settings& settings) {
  constexpr std::string_view by_hand = "give it fewer small pieces, thin parts and UV seams";
  const auto found = find_passing_cap(model, with_cap_as_count(settings, model));
  if (!found) return fmt::format("Roblox allows it no more triangles, so {}", by_hand);
  const bool is_avatar_item = settings.preset != Preset::none && settings.preset != Preset::mesh;
  if (is_avatar_item && found->cap > cap_of(settings.preset)) {
    return fmt::format("it passes with a cap of {}, but Roblox takes {} for this preset, so {}", found->cap,
                       cap_of(settings.preset), by_hand);
  }
  if (found->largest_object > cap_of(Preset::mesh)) {
    return fmt::format("it passes with a cap of {}, but Roblox takes {} an object, so also split it into several",
                       found->cap, cap_of(Preset::mesh));
  }
  return fmt::format("it passes with a cap of {}, so set `cap` to that", found->cap);
}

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
                     Remaking /*remaking*/, CapSearch search) {
  const Scores& scores = lod0.scores;
  std::vector<std::string> warnings;
  if (!passes(scores, settings)) {
    const bool is_unshown = scores.failing_object != no_index && !model.objects[scores.failing_object].is_shown();
    const std::string subject =
        is_unshown ? fmt::format("`{}` (hidden, or in another scene)", model.objects[scores.failing_object].name)
                   : "the model";
    warnings.push_back(fmt::format("lod0 does not look enough like {}: {}; {}", subject, shortfall(scores, settings),
                                   search == CapSearch::on ? cure_for_likeness(model, settings) : "raise the cap"));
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
