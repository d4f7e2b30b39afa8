#include "lodchain/measure/judges.hpp"

#include <tbb/parallel_invoke.h>

namespace lodchain {

// The cut waits for the reference, which therefore must not wait for the other maps.
const Palette& Judges::colours() const {
  return colours_.get([&](auto& value) { value.emplace(source_, texture_side_); });
}

const Palette& Judges::palette() const {
  const Palette& decoded = colours();
  return palette_.get([&](auto& value) { value.emplace(source_, texture_side_, Palette::Maps::all, &decoded); });
}

const Reference& Judges::reference() const {
  return reference_.get([&](auto& value) { value.emplace(source_, shares_images_ ? &colours() : nullptr); });
}

const CloseUp& Judges::close_up() const {
  const CloseUp::Zoom zoom = is_avatar_item(preset_) ? CloseUp::Zoom::whole : CloseUp::Zoom::parts;
  return close_up_.get([&](auto& value) { value.emplace(source_, palette(), zoom); });
}

Scores Judges::judge_both_ways(const auto& level) const {
  Scores scores;
  CloseLook close;
  tbb::parallel_invoke([&] { scores = reference().measure(level); }, [&] { close = close_up().judge(level); });
  scores.close = close;
  scores.surface = std::min(scores.surface, close.score);
  return scores;
}

Scores Judges::judge_lod0(const Shape& level) const {
  return judge_both_ways(level);
}

Scores Judges::judge_lod0(const Model& remade) const {
  return judge_both_ways(remade);
}

}  // namespace lodchain
