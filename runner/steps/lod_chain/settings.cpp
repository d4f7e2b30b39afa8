// Every setting, once: a row gives the option of `runner lod`, the key under `with:` and the schema.
#include <algorithm>

#include "lodchain/caps.hpp"
#include "runner/steps/lod_chain/step.hpp"

namespace runner::steps::lod_chain {
namespace {

using actions::Setting;
using actions::Value;
using lodchain::Settings;
using enum Setting::Type;

constexpr actions::NumberRule count{.low = 1, .is_whole = true}, share{0, 1};

struct Row {
  Setting setting;
  std::function<void(Settings&, const Setting&, const Value&)> apply;
};

// A number or a flag goes into its field as it is, and a choice as its place among the choices plus `first`.
template <typename T>
auto into(T Settings::* field, int first = 0) {
  return [=](Settings& settings, const Setting& setting, const Value& value) {
    const auto place = [&] { return std::ranges::find(setting.choices, value.words.at(0)) - setting.choices.begin(); };
    settings.*field = setting.type == choice ? static_cast<T>(first + place()) : static_cast<T>(value.number);
  };
}

void set_preset(Settings& settings, const Setting& setting, const Value& value) {
  into(&Settings::preset, 1)(settings, setting, value);
  settings.cap = lodchain::cap_of(settings.preset);
}

void set_cap(Settings& settings, const Setting&, const Value& value) {
  settings.is_cap_set = true;
  if (value.is_share) settings.cap_share = value.number / 100;
  if (!value.is_share) settings.cap = static_cast<size_t>(value.number);
}

void set_format(Settings& settings, const Setting&, const Value& value) {
  settings.format = '.' + value.words.at(0);
}

void set_keep(Settings& settings, const Setting&, const Value& value) {
  settings.keep = [globs = actions::GlobList(value.words)](std::string_view name) { return globs.matches(name); };
}

// They are applied in this order.
const std::vector<Row>& rows() {
  static const std::vector<Row> all{
      {{"preset",
        choice,
        "One of Roblox's budgets, with repairs and warnings by its rules",
        {},
        {"mesh", "accessory", "body", "head", "torso", "arm", "leg"},
        "cap"},
       set_preset},
      {{"cap", number_or_share, "The most triangles in lod0, or a share such as 25% (default: the preset's, or 20000)",
        count},
       set_cap},
      {{"floor", number, "No later level aims at fewer triangles (default: 300)", count}, into(&Settings::floor)},
      {{"levels", number, "The most levels; 1 makes lod0 alone", count}, into(&Settings::levels)},
      {{"budget",
        number,
        "How far a cut may move the surface, as a share of the mesh's size (default: 0.05)",
        {.excludes_low = true}},
       into(&Settings::budget)},
      {{"looks", number, "The least similarity of a level's outline (default: 0.8)", share}, into(&Settings::looks)},
      {{"surface", number, "The least similarity of a level's lit and coloured surface (default: 0.5)", share},
       into(&Settings::surface)},
      {{"texture", number, "The longest side of lod0's maps, in pixels", {16, 4096, true}}, into(&Settings::texture)},
      {{"size", number, "Scale the levels so that their longest side has this many studs", {0.001, 100'000}},
       into(&Settings::size)},
      {{"bake", choice, "Whether levels get new UVs and maps (default: auto)", {}, {"auto", "always", "never"}},
       into(&Settings::bake)},
      {{"cap-per", choice, "What the cap applies to (default: file)", {}, {"file", "object"}},
       into(&Settings::cap_per_object)},
      {{"format", choice, "The levels' format (default: the source's, and GLB for FBX)", {}, {"obj", "glb", "mesh"}},
       set_format},
      {{"keep", globs, "Objects or materials to leave uncut"}, set_keep},
      {{"lock-borders", flag, "Keep open edges as they are, so that tiles meet"}, into(&Settings::lock_borders)},
      {{"sheet", flag, "Also write a picture of the chain, NAME.lods.png"}, into(&Settings::sheet)},
      {{"report", flag, "Also write each level's error and screen size, NAME.lods.json"}, into(&Settings::report)},
      {{"strict", flag, "Fail a mesh whose lod0 gets a warning, and keep its old chain"}, into(&Settings::strict)},
      {{"force", flag, "Also replace levels that a person made or edited"}, into(&Settings::force)},
  };
  return all;
}

}  // namespace

std::span<const Setting> settings_table() {
  static const std::vector<Setting> table = [] {
    std::vector<Setting> settings(rows().size());
    std::ranges::transform(rows(), settings.begin(), &Row::setting);
    return settings;
  }();
  return table;
}

lodchain::SettingsFor settings_for(actions::With with) {
  struct Known {
    std::mutex mutex;
    std::map<std::string, Settings> by_text;
  };
  return [with = std::move(with),
          known = std::make_shared<Known>()](const std::filesystem::path& mesh) -> const Settings& {
    const actions::Values values = with.values_for(ProjectPath::of(mesh.lexically_normal()), settings_table());
    const std::scoped_lock lock(known->mutex);
    const auto [entry, is_new] = known->by_text.try_emplace(text_of(values));
    for (const auto& [setting, apply] : rows()) {
      if (const auto value = values.find(setting.key); is_new && value != values.end())
        apply(entry->second, setting, value->second);
    }
    return entry->second;
  };
}

}  // namespace runner::steps::lod_chain
