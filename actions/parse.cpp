#include "actions/parse.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "actions/reader.hpp"
#include "actions/steps.hpp"
#include "actions/text.hpp"
#include "actions/warnings.hpp"

namespace actions {
namespace {

using yaml::Node;

Reader reader_for(std::string_view file) {
  return Reader(fmt::format("{}/{}", actions_folder, file));
}

constexpr NumberRule split_rule{1, 256, true};

void note_lines(const Node& block, std::map<std::string, int>& lines) {
  for (const Node& entry : block.children) {
    lines.emplace(entry.key, entry.key_at.line);
    if (entry.key == "on" || entry.key == "push" || entry.key == "needs") note_lines(entry, lines);
  }
}

class ActionReader {
 public:
  ActionReader(Reader& reader, Action& action, BuiltIns built_ins)
      : reader_(reader), action_(action), built_ins_(built_ins) {}

  void read(const Node& root) {
    reader_.block(root,
                  {
                      {"name", [&](const Node& value) { action_.name = one_line(trimmed(reader_.text(value))); }},
                      {"on", [&](const Node& value) { read_on(value); }},
                      {"runs-on", [&](const Node& value) { read_runs_on(value); }},
                      {"needs", [&](const Node& value) { read_needs(value); }},
                      {"env", [&](const Node& value) { action_.env = read_env(reader_, value); }},
                      {"timeout-minutes", [&](const Node& value) { action_.timeout = read_timeout(reader_, value); }},
                      {"steps", [&](const Node& value) { action_.steps = read_steps(reader_, value, built_ins_); }},
                      {"save", [&](const Node& value) { read_save(value); }},
                      {"split",
                       [&](const Node& value) {
                         action_.split = static_cast<int>(reader_.number(value, split_rule).value_or(1));
                       }},
                  });
    if (root.type != Node::Type::map && root.type != Node::Type::empty) return;
    if (find_entry(root, "timeout-minutes") == nullptr) make_room_for_step_limits();
    require(root, "on", "Say when it runs:\n  on:\n    push:\n      paths: [Characters/**/*.obj]");
    require(root, "steps", "Say what it does:\n  steps:\n    - uses: lod-chain");
  }

 private:
  void make_room_for_step_limits() {
    for (const Step& step : action_.steps) {
      if (step.timeout) action_.timeout += *step.timeout;
    }
  }

  void require(const Node& block, std::string_view key, const char* cure) {
    if (find_entry(block, key) == nullptr) reader_.error(block.at, fmt::format("`{}` is missing", key), cure);
  }

  void require_items(const Node& list) {
    if (list.type == Node::Type::list && list.children.empty()) {
      reader_.error(list.at, fmt::format("`{}` is empty, so the action would never run", list.key),
                    "Add an item, or remove the key.");
    }
  }

  GlobList read_filter(const Node& node) {
    require_items(node);
    return reader_.globs(node);
  }

  void read_on(const Node& node) {
    static constexpr std::array<std::string_view, 1> known_events{"push"};
    if (node.type == Node::Type::text || node.type == Node::Type::list) {
      require_items(node);
      for (const Node& event : reader_.texts(node)) reader_.choice(event, known_events);
      return;
    }
    reader_.block(node, {{"push", [&](const Node& value) { read_push(value); }}});
    if (node.children.empty()) require(node, "push", "Put `push:` on the next line, indented by two spaces.");
  }

  void read_push(const Node& node) {
    reader_.block(node, {
                            {"paths", [&](const Node& value) { action_.paths = read_filter(value); }},
                            {"kinds", [&](const Node& value) { read_kinds(value); }},
                            {"branches", [&](const Node& value) { action_.branches = read_filter(value); }},
                            {"outputs-of", [&](const Node& value) { read_outputs_of(value); }},
                        });
  }

  void read_outputs_of(const Node& node) {
    for (const Node& name : reader_.texts(node)) action_.outputs_of.push_back(name.text);
  }

  void read_kinds(const Node& node) {
    const std::array names{name_of(Kind::added), name_of(Kind::changed), name_of(Kind::deleted)};
    require_items(node);
    action_.kinds.clear();
    for (const Node& item : reader_.texts(node)) {
      if (const auto kind = kind_named(reader_.choice(item, names))) action_.kinds.insert(*kind);
    }
  }

  void read_runs_on(const Node& node) {
    action_.runs_on = reader_.text(node);
    const std::string lower = encode(folded(action_.runs_on));
    if (std::ranges::count(places_to_run, lower) > 0) action_.runs_on = lower;
  }

  void read_needs(const Node& node) {
    reader_.block(node, {
                            {"read", [&](const Node& value) { action_.read = reader_.globs(value); }},
                            {"write", [&](const Node& value) { action_.write = reader_.globs(value); }},
                            {"tools", [&](const Node& value) { read_tools(value); }},
                            {"network", [&](const Node& value) { action_.network = reader_.boolean(value) == true; }},
                            {"secrets", [&](const Node& value) { action_.secrets = read_secrets(reader_, value); }},
                        });
  }

  void read_tools(const Node& node) {
    for (const Node& tool : reader_.texts(node)) {
      if (tool.text.find_first_of("/\\, \t\r\n") != std::string::npos || tool.text.starts_with('.')) {
        reader_.error(tool.at, fmt::format("`{}` is not the name of a program", tool.text),
                      "List programs as they are found on PATH: [node, npm].");
      }
      action_.tools.push_back(tool.text);
    }
  }

  void read_save(const Node& node) {
    reader_.block(node, {{"message", [&](const Node& value) { action_.message = trimmed(reader_.text(value)); }}});
  }

  Reader& reader_;
  Action& action_;
  BuiltIns built_ins_;
};

}  // namespace

std::string describe(const Diagnostic& diagnostic) {
  return fmt::format("{}:{}:{}: {}: {}{}{}", one_line(diagnostic.file), diagnostic.line, diagnostic.column,
                     diagnostic.severity == Diagnostic::Severity::error ? "error" : "warning", diagnostic.message,
                     diagnostic.cure.empty() ? "" : "\n  ", diagnostic.cure);
}

bool ParsedAction::is_called(std::string_view name) const {
  return file == name || stem_of(file) == name || (action && action->name == name) ||
         name.ends_with(fmt::format("{}/{}", actions_folder, file));
}

ParsedAction refuse_action(std::string_view file, std::string_view message, std::string cure) {
  Reader reader = reader_for(file);
  reader.error({}, message, std::move(cure));
  return {.file = std::string(file), .diagnostics = reader.diagnostics()};
}

ParsedAction refuse_oversized_action(std::string_view file) {
  return refuse_action(file, fmt::format("an action file may have at most {} KB", max_action_bytes / 1024),
                       "Move long scripts into files of their own, beside the action.");
}

ParsedAction refuse_surplus_action(std::string_view file) {
  return refuse_action(
      file, fmt::format("a project may have at most {} action files, so this and later ones never run", max_actions),
      "Merge actions that differ only in their paths.");
}

ParsedAction parse_action(std::string_view file, std::string_view text, BuiltIns built_ins) {
  if (text.size() > max_action_bytes) return refuse_oversized_action(file);
  Reader reader = reader_for(file);
  Action action{
      .file = std::string(file), .name = one_line(stem_of(file)), .paths = GlobList(std::vector<std::string>{"**"})};
  std::map<std::string, int> lines;
  if (const auto root = yaml::load(std::string(text))) {
    ActionReader(reader, action, built_ins).read(*root);
    if (!reader.failed()) warn_of_mismatches(reader, *root, action, built_ins);
    note_lines(*root, lines);
  } else {
    reader.error(root.error().at, root.error().message, root.error().cure);
  }
  if (action.message.empty()) action.message = action.name;
  ParsedAction parsed{.file = action.file, .diagnostics = reader.diagnostics(), .lines = lines};
  if (!reader.failed()) parsed.action = std::move(action);
  return parsed;
}

}  // namespace actions
