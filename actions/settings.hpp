// The settings of a built-in step: what each may be, and what an action's `with:` makes them for one file.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actions/glob.hpp"

namespace actions {

struct NumberRule {
  static constexpr double no_limit = 1e15;

  double low = 0;
  double high = no_limit;
  bool is_whole = false;
  bool excludes_low = false;

  bool allows(double value) const;
  // "a whole number from 16 to 4096"
  std::string wanted() const;
};

// One row of a step's table, which gives the key under `with:`, the command's option and the schema.
struct Setting {
  enum class Type { flag, number, number_or_share, choice, globs };

  std::string_view key;
  Type type = Type::flag;
  std::string_view help;
  NumberRule range;
  std::vector<std::string_view> choices;
  std::string_view resets;  // A setting that goes back to its default where this one is given without it.
};

struct Value {
  double number = 0;  // For a flag, 1 or 0. For a share, in percent.
  bool is_share = false;
  std::vector<std::string> words;  // The choice, the globs, or a flag as it is written.

  static Value of_flag(bool is_on) { return {is_on ? 1.0 : 0.0, false, {is_on ? "true" : "false"}}; }
  bool operator==(const Value&) const = default;
};
using Values = std::map<std::string, Value, std::less<>>;

// A `with:` block, or a command's options.
struct With {
  struct Override {
    GlobList files;
    Values values;

    bool operator==(const Override&) const = default;
  };

  Values values;
  std::vector<Override> overrides;  // Later ones win.

  bool operator==(const With&) const = default;
  // Without the flags that are off.
  Values values_for(std::string_view path, std::span<const Setting> table) const;
};

// In one order and spelling: "--cap=4000" and "--sheet=true".
std::vector<std::string> options_of(const Values& values);
std::string text_of(const Values& values);
// The `properties` of a JSON Schema for `with:`, without their braces: a line for each setting.
std::string schema_of(std::span<const Setting> table);

}  // namespace actions
