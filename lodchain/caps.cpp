#include "lodchain/caps.hpp"

#include <cctype>
#include <map>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "lodchain/error.hpp"

namespace lodchain {

namespace {

// In lower case, and without the ".001" that Blender adds to a repeated name.
std::string plain_name(std::string name) {
  const size_t dot = name.find_last_not_of("0123456789");
  if (dot != std::string::npos && dot + 1 < name.size() && name[dot] == '.') name.resize(dot);
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

// Blender's OBJ exporter joins an object's name and its mesh's with an underscore.
bool is_helper(const std::string& name) {
  const std::string words = plain_name(name) + '_';
  return words.contains("_innercage_") || words.contains("_outercage_") || words.contains("_att_");
}

// In lower case and between underscores: LeftHand_Geo gives _left_hand_geo_.
std::string words_of(std::string_view name) {
  std::string words = "_";
  unsigned char last = 0;
  for (const unsigned char letter : name) {
    if (std::isupper(letter) && std::islower(last)) words += '_';
    words += std::isalpha(last = letter) ? static_cast<char>(std::tolower(letter)) : '_';
  }
  return words + '_';
}

template <typename Test>
bool any_name(const Object& object, const Test& test) {
  return test(object.name) || std::ranges::any_of(object.other_names, test);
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

void mark_uncut_parts(Model& model, const Settings& settings) {
  // A file of nothing but cages has only them to show.
  const bool has_others =
      !std::ranges::all_of(model.objects, [](const Object& one) { return any_name(one, is_helper); });
  for (Part& part : model.parts) {
    Object& object = model.objects[part.object];
    part.is_kept = any_name(object, is_helper);
    object.is_helper = part.is_kept && has_others;
    if (!settings.keep || part.is_kept) continue;
    part.is_kept = any_name(object, settings.keep) ||
                   (part.material != no_index && settings.keep(model.materials[part.material].name));
  }
}

void note_idle_keep(const Model& model, const Settings& settings, std::vector<std::string>& notes) {
  if (!settings.keep) return;
  std::set<std::string_view> names;
  for (const Object& object : model.objects) {
    if (any_name(object, settings.keep)) return;
    names.insert(object.name);
  }
  for (const Part& part : model.parts) {
    if (part.material == no_index) continue;
    if (settings.keep(*names.insert(model.materials[part.material].name).first)) return;
  }
  names.erase("");
  constexpr size_t most_shown = 12;
  const std::string shown = fmt::format("`{}`{}", fmt::join(names | std::views::take(most_shown), "`, `"),
                                        names.size() > most_shown ? ", ..." : "");
  notes.push_back("`keep` matches none of its objects and materials: " +
                  (names.empty() ? "they have no names" : shown));
}

void check_instances(const Model& model) {
  constexpr size_t most_added = 20'000'000;
  size_t added = 0;
  for (size_t part = 0; part < model.shape.size(); ++part) {
    added += model.shape[part].triangles() * (model.instances_of(part).size() - 1);
  }
  if (added <= most_added) return;
  throw MeshError(
      fmt::format("its instances add {} triangles, and the limit is {}; export fewer of them", added, most_added));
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

std::vector<CapGroup> cap_groups(const Model& model, const Settings& settings) {
  std::map<std::tuple<Preset, bool, uint32_t>, CapGroup> by_key;
  for (uint32_t part = 0; part < model.parts.size(); ++part) {
    const uint32_t object = model.parts[part].object;
    if (model.objects[object].is_helper) continue;
    const auto [asset, is_left] =
        settings.preset == Preset::body ? asset_of(model.objects[object].name) : std::pair{Preset::none, false};
    const bool is_asset = asset != Preset::none && asset != Preset::body;
    const bool is_alone = asset == Preset::accessory || (settings.cap_per_object && !is_asset);
    CapGroup& group = by_key[{asset, is_left, is_alone ? object : 0}];
    group.cap = is_asset ? std::min(cap_of(asset), settings.cap) : settings.cap;
    group.parts.push_back(part);
  }
  std::vector<CapGroup> groups;
  for (CapGroup& group : by_key | std::views::values) check_room(model, groups.emplace_back(std::move(group)));
  return groups;
}

}  // namespace lodchain
