#include "actions/settings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

namespace actions {
namespace {

std::string number_schema(const NumberRule& range) {
  return fmt::format(R"("type": "{}", "{}": {}{})", range.is_whole ? "integer" : "number",
                     range.excludes_low ? "exclusiveMinimum" : "minimum", range.low,
                     range.high < NumberRule::no_limit ? fmt::format(R"(, "maximum": {})", range.high) : "");
}

std::string type_schema(const Setting& setting) {
  switch (setting.type) {
    case Setting::Type::flag:
      return R"("type": "boolean")";
    case Setting::Type::number:
      return number_schema(setting.range);
    case Setting::Type::number_or_share:
      return fmt::format(R"("anyOf": [{{{}}}, {{"$ref": "#/definitions/share"}}])", number_schema(setting.range));
    case Setting::Type::choice:
      return fmt::format(R"("enum": ["{}"])", fmt::join(setting.choices, R"(", ")"));
    default:
      return R"("allOf": [{"$ref": "#/definitions/globs"}])";
  }
}

}  // namespace

bool NumberRule::allows(double value) const {
  const bool is_over_low = excludes_low ? value > low && std::isnormal(value) : value >= low;
  return is_over_low && value <= high && (!is_whole || value == std::floor(value));
}

std::string NumberRule::wanted() const {
  const std::string_view kind = is_whole ? "a whole number" : "a number";
  if (high >= no_limit)
    return excludes_low ? fmt::format("{} above {}", kind, low) : fmt::format("{} of {} or more", kind, low);
  return excludes_low ? fmt::format("{} above {} and up to {}", kind, low, high)
                      : fmt::format("{} from {} to {}", kind, low, high);
}

Values With::values_for(std::string_view path, std::span<const Setting> table) const {
  Values merged = values;
  for (const Override& special : overrides) {
    if (!special.files.matches(path)) continue;
    for (const Setting& setting : table) {
      if (special.values.contains(setting.key)) merged.erase(std::string(setting.resets));
    }
    for (const auto& [key, value] : special.values) merged[key] = value;
  }
  for (const Setting& setting : table) {
    const auto found = merged.find(setting.key);
    if (found != merged.end() && setting.type == Setting::Type::flag && found->second.number == 0) merged.erase(found);
  }
  return merged;
}

std::vector<std::string> options_of(const Values& values) {
  std::vector<std::string> options;
  for (const auto& [key, value] : values) {
    if (value.words.empty()) options.push_back(fmt::format("--{}={}{}", key, value.number, value.is_share ? "%" : ""));
    for (const std::string& word : value.words) options.push_back(fmt::format("--{}={}", key, word));
  }
  return options;
}

std::string text_of(const Values& values) {
  return fmt::to_string(fmt::join(options_of(values), " "));
}

std::string schema_of(std::span<const Setting> table) {
  std::string lines;
  for (const Setting& setting : table) {
    lines += fmt::format("        \"{}\": {{\"description\": \"{}.\", {}}},\n", setting.key, setting.help,
                         type_schema(setting));
  }
  return lines;
}

}  // namespace actions
