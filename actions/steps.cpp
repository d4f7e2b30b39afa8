#include "actions/steps.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include <fmt/core.h>

#include "actions/text.hpp"

namespace actions {
namespace {

using yaml::Node;

constexpr std::array<std::string_view, 1> each_choices{"changed"};
constexpr std::array<std::string_view, 3> runners_variables{"FILE", "FILE_KIND", "IFILE_OUTPUT"};
constexpr std::array<std::string_view, 3> sandbox_variables{"PATH", "HOME", "TMPDIR"};

constexpr NumberRule minutes_rule{.high = 7 * 24 * 60, .excludes_low = true};

constexpr std::size_t max_steps = 4096;
// Linux takes no argument or variable over 128 KB.
constexpr std::size_t max_argument_bytes = std::size_t{127} * 1024;

std::string read_argument(Reader& reader, const Node& node) {
  if (node.key.size() + node.text.size() > max_argument_bytes) {
    reader.error(node.at, fmt::format("a script or variable may have at most {} KB", max_argument_bytes / 1024),
                 "Move it into a file of its own, beside the action.");
  }
  return reader.text(node);
}

void check_kind_of_step(Reader& reader, const Node& node) {
  const Node* run = find_entry(node, "run");
  const Node* uses = find_entry(node, "uses");
  if (run == nullptr && uses == nullptr) {
    reader.error(node.at, "this step has neither `run` nor `uses`", "Add `run: COMMAND` or `uses: lod-chain`.");
  } else if (run != nullptr && uses != nullptr) {
    reader.error(uses->key_at, "this step has both `run` and `uses`", "Make them two steps, each starting with `- `.");
  } else if (const Node* with = find_entry(node, "with"); with != nullptr && run != nullptr) {
    reader.error(with->key_at, "`with` is only for a built-in step", "Give a script its settings with `env`.");
  }
}

Value read_value(Reader& reader, const Node& entry, const Setting& setting) {
  using enum Setting::Type;
  if (setting.type == flag) return Value::of_flag(reader.boolean(entry).value_or(false));
  if (setting.type == choice) return {.words = {reader.choice(entry, setting.choices)}};
  if (setting.type == globs) return {.words = reader.globs(entry).patterns()};
  if (setting.type == number || !entry.text.ends_with('%'))
    return {std::abs(reader.number(entry, setting.range).value_or(0))};
  const std::optional<double> percent = percentage_in(entry.text);
  if (!percent)
    reader.wrong_value(entry, "a share above 0% and up to 100%", "Write digits and a percent sign, such as 25%.");
  return {percent.value_or(0), true};
}

Values read_values(Reader& reader, const Node& node, std::span<const Setting> table, std::vector<Field> fields = {}) {
  Values values;
  for (const Setting& setting : table) {
    fields.push_back({setting.key, [&](const Node& entry) {
                        values[std::string(setting.key)] = read_value(reader, entry, setting);
                      }});
  }
  reader.block(node, fields);
  return values;
}

With read_with(Reader& reader, const Node& node, std::span<const Setting> table) {
  With with;
  const auto read_overrides = [&](const Node& block) {
    if (block.type == Node::Type::list) {
      return reader.error(block.at, "`overrides` is a block with a glob for each key",
                          "Write `\"Hats/**\": {preset: accessory}`.");
    }
    for (const Node* entry : reader.entries(block)) {
      GlobList files =
          reader.globs({.type = Node::Type::text, .at = entry->key_at, .text = entry->key, .key = "overrides"});
      if (entry->key.starts_with('!')) {
        reader.warn(entry->key_at, "an override that starts with `!` is for no mesh",
                    "Put its settings under `with`, and override them for the meshes that differ.");
      }
      with.overrides.push_back({std::move(files), read_values(reader, *entry, table)});
    }
  };
  with.values = read_values(reader, node, table, {{"overrides", read_overrides}});
  return with;
}

const BuiltIn* read_uses(Reader& reader, const Node& node, BuiltIns built_ins) {
  std::vector<std::string_view> names(built_ins.size());
  std::ranges::transform(built_ins, names.begin(), &BuiltIn::name);
  const auto found = std::ranges::find(built_ins, reader.choice(node, names), &BuiltIn::name);
  // Its settings are checked all the same, against the likeliest step.
  return found != built_ins.end() ? *found : built_ins.front();
}

Step read_step(Reader& reader, const Node& node, BuiltIns built_ins) {
  Step step;
  if (node.type != Node::Type::map) {
    reader.error(node.at, "a step is a block of keys", "Write `- run: COMMAND` or `- uses: lod-chain`.");
    return step;
  }
  const Node* with = nullptr;
  reader.block(
      node, {
                {"name", [&](const Node& value) { step.name = one_line(trimmed(reader.text(value))); }},
                {"run", [&](const Node& value) { step.run = read_argument(reader, value); }},
                {"uses", [&](const Node& value) { step.uses = read_uses(reader, value, built_ins); }},
                {"with", [&](const Node& value) { with = &value; }},
                {"each", [&](const Node& value) { step.each_changed = !reader.choice(value, each_choices).empty(); }},
                {"env", [&](const Node& value) { step.env = read_env(reader, value); }},
                {"timeout-minutes", [&](const Node& value) { step.timeout = read_timeout(reader, value); }},
            });
  check_kind_of_step(reader, node);
  if (step.uses != nullptr) step.each_changed = true;
  if (step.uses != nullptr && with != nullptr) step.with = read_with(reader, *with, step.uses->settings());
  if (step.name.empty())
    step.name = one_line(step.uses != nullptr ? step.uses->name() : split(trimmed(step.run), '\n').front());
  return step;
}

bool is_variable_name(std::string_view name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, [](unsigned char letter) { return letter == '_' || std::isalnum(letter) != 0; });
}

bool check_variable_name(Reader& reader, const std::string& name, yaml::Position at) {
  if (!is_variable_name(name)) {
    reader.error(at, fmt::format("`{}` cannot name a variable", name),
                 "Use letters, digits and `_`, and no digit first.");
    return false;
  }
  const bool is_taken = std::ranges::count(runners_variables, name) > 0;
  if (is_taken) reader.error(at, fmt::format("`{}` is set by runner itself", name), "Choose another name.");
  return !is_taken;
}

}  // namespace

std::vector<Step> read_steps(Reader& reader, const Node& node, BuiltIns built_ins) {
  std::vector<Step> steps;
  if (node.type != Node::Type::list || node.children.empty()) {
    reader.error(node.at, "`steps` needs a list of at least one step", "Start each with a dash: `- run: COMMAND`.");
    return steps;
  }
  if (node.children.size() > max_steps) {
    reader.error(node.children[max_steps].at, fmt::format("an action may have at most {} steps", max_steps),
                 "Put several commands in one `run`, or use `each: changed`.");
    return steps;
  }
  steps.reserve(node.children.size());
  for (const Node& item : node.children) steps.push_back(read_step(reader, item, built_ins));
  return steps;
}

std::set<std::string> read_secrets(Reader& reader, const Node& node) {
  std::set<std::string> names;
  if (node.type == Node::Type::map) {
    reader.error(node.at, "`secrets` takes names, and no values",
                 "Write `secrets: [NAME]`, and give the value with `runner secret set`.");
    return names;
  }
  for (const Node& name : reader.texts(node)) {
    if (std::ranges::count(sandbox_variables, name.text) > 0) {
      reader.error(name.at, fmt::format("`{}` cannot be a secret, since every step needs it", name.text),
                   "Choose another name.");
    } else if (check_variable_name(reader, name.text, name.at)) {
      names.insert(name.text);
    }
  }
  return names;
}

Variables read_env(Reader& reader, const Node& node) {
  Variables env;
  for (const Node* entry : reader.entries(node)) {
    if (check_variable_name(reader, entry->key, entry->key_at)) {
      const bool is_blank =
          entry->type == Node::Type::empty || (entry->type == Node::Type::text && trimmed(entry->text).empty());
      env[entry->key] = is_blank ? entry->text : read_argument(reader, *entry);
    }
  }
  return env;
}

std::chrono::milliseconds read_timeout(Reader& reader, const Node& node) {
  const std::chrono::duration<double, std::ratio<60>> minutes(reader.number(node, minutes_rule).value_or(0));
  return std::max(std::chrono::round<std::chrono::milliseconds>(minutes), std::chrono::milliseconds(1));
}

}  // namespace actions
