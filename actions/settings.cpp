#include "actions/settings.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

namespace actions {
namespace {

using yaml::Node;
using Values = std::vector<std::string>;

constexpr NumberRule count_rule{"a whole number from 1 to 1000000000",
                                [](double value) { return value >= 1 && value <= 1e9 && value == std::floor(value); }};
constexpr NumberRule positive_rule{"a number above 0", [](double value) { return value > 0 && std::isnormal(value); }};
constexpr NumberRule fraction_rule{"a number from 0 to 1", [](double value) { return value >= 0 && value <= 1; }};
constexpr NumberRule cap_rule{"a whole number from 1 to 1000000000, or a share of up to 100%", count_rule.allows};
constexpr NumberRule pixels_rule{"a whole number from 16 to 4096", [](double value) {
                                   return value >= 16 && value <= 4096 && value == std::floor(value);
                                 }};
constexpr NumberRule studs_rule{"a number from 0.001 to 100000",
                                [](double value) { return value >= 0.001 && value <= 1e5; }};

constexpr auto bake_choices = std::to_array<std::string_view>({"auto", "always", "never"});
constexpr auto level_formats = std::to_array<std::string_view>({"obj", "glb", "mesh"});
constexpr auto preset_names =
    std::to_array<std::string_view>({"mesh", "accessory", "body", "head", "torso", "arm", "leg"});
constexpr auto cap_scopes = std::to_array<std::string_view>({"file", "object"});

template <const NumberRule& Rule>
Values number(Reader& reader, const Node& entry) {
  return {fmt::format("{}", std::abs(reader.number(entry, Rule).value_or(0)))};
}

Values cap(Reader& reader, const Node& entry) {
  if (!entry.text.ends_with('%')) return number<cap_rule>(reader, entry);
  if (const std::optional<double> percent = percentage_in(entry.text)) return {fmt::format("{}%", *percent)};
  reader.wrong_value(entry, "a share above 0% and up to 100%", "Write digits and a percent sign, such as 25%.");
  return {};
}

template <const auto& Choices>
Values choice(Reader& reader, const Node& entry) {
  return {reader.choice(entry, Choices)};
}

Values flag(Reader& reader, const Node& entry) {
  return {reader.boolean(entry).value_or(false) ? "true" : "false"};
}

Values globs(Reader& reader, const Node& entry) {
  return reader.globs(entry).patterns();
}

struct Setting {
  std::string_view key;
  Values (*values)(Reader&, const Node&);
};

// schemas/action.schema.json and docs/lod.md list the same keys.
constexpr std::array known_settings{
    Setting{"cap", cap},
    Setting{"floor", number<count_rule>},
    Setting{"levels", number<count_rule>},
    Setting{"budget", number<positive_rule>},
    Setting{"looks", number<fraction_rule>},
    Setting{"surface", number<fraction_rule>},
    Setting{"force", flag},
    Setting{"format", choice<level_formats>},
    Setting{"preset", choice<preset_names>},
    Setting{"cap-per", choice<cap_scopes>},
    Setting{"lock-borders", flag},
    Setting{"keep", globs},
    Setting{"sheet", flag},
    Setting{"report", flag},
    Setting{"strict", flag},
    Setting{"bake", choice<bake_choices>},
    Setting{"texture", number<pixels_rule>},
    Setting{"size", number<studs_rule>},
};

Values read_block(Reader& reader, const Node& node, std::vector<Field> fields) {
  std::array<Values, known_settings.size()> values;
  for (std::size_t index = 0; index < known_settings.size(); ++index) {
    fields.push_back({known_settings[index].key,
                      [&, index](const Node& entry) { values[index] = known_settings[index].values(reader, entry); }});
  }
  reader.block(node, fields);
  Values options;
  for (std::size_t index = 0; index < known_settings.size(); ++index) {
    for (const std::string& value : values[index])
      options.push_back(fmt::format("--{}={}", known_settings[index].key, value));
  }
  return options;
}

Values read_overrides(Reader& reader, const Node& node) {
  Values options;
  if (node.type == Node::Type::list) {
    reader.error(node.at, "`overrides` is a block with a glob for each key",
                 "Write `\"Hats/**\": {preset: accessory}`.");
    return options;
  }
  for (const Node* entry : reader.entries(node)) {
    reader.globs({.type = Node::Type::text, .at = entry->key_at, .text = entry->key, .key = "overrides"});
    if (entry->key.starts_with('!')) {
      reader.warn(entry->key_at, "an override that starts with `!` is for no mesh",
                  "Put its settings under `with`, and override them for the meshes that differ.");
    }
    options.push_back("--for=" + entry->key);
    std::ranges::move(read_block(reader, *entry, {}), std::back_inserter(options));
  }
  return options;
}

}  // namespace

std::vector<std::string> read_settings(Reader& reader, const Node& node) {
  Values overrides;
  Values options =
      read_block(reader, node, {{"overrides", [&](const Node& entry) { overrides = read_overrides(reader, entry); }}});
  // Only in an override does turning a flag off change anything.
  std::erase_if(options,
                [](const std::string& option) { return option.ends_with("=false") && !option.starts_with("--keep"); });
  std::ranges::move(overrides, std::back_inserter(options));
  return options;
}

}  // namespace actions
