#include "actions/settings.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

namespace actions {
namespace {

using yaml::Node;
using Values = std::vector<std::string>;

constexpr NumberRule kCount{"a whole number from 1 to 1000000000",
                            [](double value) { return value >= 1 && value <= 1e9 && value == std::floor(value); }};
constexpr NumberRule kPositive{"a number above 0", [](double value) { return value > 0; }};
constexpr NumberRule kFraction{"a number from 0 to 1", [](double value) { return value >= 0 && value <= 1; }};

constexpr auto kFormats = std::to_array<std::string_view>({"obj", "glb", "mesh"});
constexpr auto kPresets = std::to_array<std::string_view>({"mesh", "accessory", "body", "head", "torso", "arm", "leg"});
constexpr auto kCapScopes = std::to_array<std::string_view>({"file", "object"});

template <const NumberRule& kRule>
Values number(Reader& reader, const Node& entry) {
  return {fmt::format("{}", std::abs(reader.number(entry, kRule).value_or(0)))};
}

template <const auto& kChoices>
Values choice(Reader& reader, const Node& entry) {
  return {reader.choice(entry, kChoices)};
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
constexpr std::array kSettings{
    Setting{"cap", number<kCount>},
    Setting{"floor", number<kCount>},
    Setting{"levels", number<kCount>},
    Setting{"budget", number<kPositive>},
    Setting{"looks", number<kFraction>},
    Setting{"surface", number<kFraction>},
    Setting{"force", flag},
    Setting{"format", choice<kFormats>},
    Setting{"preset", choice<kPresets>},
    Setting{"cap-per", choice<kCapScopes>},
    Setting{"lock-borders", flag},
    Setting{"keep", globs},
    Setting{"sheet", flag},
    Setting{"report", flag},
};

Values read_block(Reader& reader, const Node& node, std::vector<Field> fields) {
  std::array<Values, kSettings.size()> values;
  for (std::size_t index = 0; index < kSettings.size(); ++index) {
    fields.push_back({kSettings[index].key,
                      [&, index](const Node& entry) { values[index] = kSettings[index].values(reader, entry); }});
  }
  reader.block(node, fields);
  Values options;
  for (std::size_t index = 0; index < kSettings.size(); ++index) {
    for (const std::string& value : values[index])
      options.push_back(fmt::format("--{}={}", kSettings[index].key, value));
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
