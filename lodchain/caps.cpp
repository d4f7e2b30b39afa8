#include "lodchain/caps.hpp"

#include <cctype>
#include <map>
#include <ranges>

#include <fmt/core.h>

#include "lodchain/error.hpp"
#include "lodchain/scenes.hpp"
#include "lodchain/text.hpp"

namespace lodchain {

namespace {

// In lower case and between underscores: LeftHand_Geo gives _left_hand_geo_.
std::string words_of(std::string_view name) {
  std::string words = "_";
  unsigned char last = 0;
  for (const unsigned char letter : name) {
    if (std::isupper(letter) && std::islower(last)) words += '_';
    words += std::isalpha(letter) ? static_cast<char>(letter) : '_';
    last = letter;
  }
  return lower_case(words) + '_';
}

void check_room(const Model& model, const CapGroup& group) {
  size_t kept = 0, others = 0;
  for (const uint32_t part : group.parts) (model.parts[part].is_kept ? kept : others) += model.shape[part].triangles();
  if (kept + std::min<size_t>(others, 1) <= group.cap) return;
  throw MeshError(fmt::format("what `keep` names has {} triangles, and the cap is {}; keep less, or raise the cap",
                              kept, group.cap));
}

}  // namespace

// Only the end of a word counts: a Forearm is an arm, but Armour and a Handle are not.
std::pair<Preset, bool> asset_of(std::string_view name) {
  const std::string words = words_of(name);
  const bool is_left = words.contains("_left") || words.contains("_l_");
  if (words.contains("accessory_")) return {Preset::accessory, false};
  if (words.contains("head_")) return {Preset::head, false};
  if (words.contains("torso_")) return {Preset::torso, false};
  if (words.contains("arm_") || words.contains("hand_")) return {Preset::arm, is_left};
  if (words.contains("leg_") || words.contains("foot_")) return {Preset::leg, is_left};
  return {Preset::body, false};
}

size_t cap_of(Preset preset) {
  switch (preset) {
    case Preset::accessory:
    case Preset::head:
      return 4000;
    case Preset::torso:
      return 1750;
    case Preset::arm:
    case Preset::leg:
      return 1248;
    case Preset::body:
      return 10'742;
    default:
      return Settings{}.cap;
  }
}

Settings with_cap_as_count(Settings settings, const Model& source) {
  if (settings.cap_share == 0) return settings;
  size_t triangles = 0;
  for (size_t part = 0; part < source.parts.size(); ++part) {
    const Object& object = source.objects[source.parts[part].object];
    if (object.is_shown() && !object.is_helper) triangles += source.shape[part].triangles();
  }
  constexpr double rounding = 1e-6;  // 29% of 100 is a little under 29.
  settings.cap =
      std::max<size_t>(1, static_cast<size_t>(settings.cap_share * static_cast<double>(triangles) + rounding));
  settings.cap_share = 0;
  settings.cap_per_object = false;
  return settings;
}

std::vector<CapGroup> cap_groups(const Model& model, const Settings& settings) {
  std::vector<CapGroup> groups;
  for (const auto& [parts, cap] : scene_groups(model, settings)) {
    std::map<std::tuple<Preset, bool, uint32_t>, CapGroup> by_key;
    for (const uint32_t part : parts) {
      const uint32_t object = model.parts[part].object;
      const auto [asset, is_left] =
          settings.preset == Preset::body ? asset_of(model.objects[object].name) : std::pair{Preset::none, false};
      const bool is_asset = asset != Preset::none && asset != Preset::body;
      const bool is_alone = asset == Preset::accessory || (settings.cap_per_object && !is_asset);
      CapGroup& group = by_key[{asset, is_left, is_alone ? object : 0}];
      group.cap = is_asset ? std::min(cap_of(asset), cap) : cap;
      group.parts.push_back(part);
    }
    for (CapGroup& group : by_key | std::views::values) check_room(model, groups.emplace_back(std::move(group)));
  }
  return groups;
}

}  // namespace lodchain
