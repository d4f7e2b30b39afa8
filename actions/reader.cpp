#include "actions/reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>

#include <fmt/ranges.h>

namespace actions {
namespace {

using yaml::Node;
using Type = Node::Type;

constexpr std::size_t max_diagnostics = 100;
constexpr std::size_t max_patterns_in_file = 8192;  // With braces expanded.

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("`{}{}`", text.substr(0, longest), text.size() > longest ? "..." : "");
}

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
  if (const auto meant = nearest(word, choices)) return fmt::format("Did you mean `{}`?", *meant);
  return fmt::format("The choices here are: {}.", fmt::join(choices, ", "));
}

// Where a key of the language belongs, for one that is found elsewhere.
std::optional<std::string_view> home_of(std::string_view key) {
  static const std::map<std::string_view, std::vector<std::string_view>> homes_of_keys{
      {"at the left margin", {"on", "runs-on", "needs", "steps", "split", "save"}},
      {"under `on:`", {"push"}},
      {"under `push:`", {"paths", "kinds", "branches"}},
      {"under `needs:`", {"read", "write", "tools", "secrets", "network"}},
      {"in a step, lined up with the key after its `- `", {"run", "uses", "with", "each"}},
      {"under a step's `with:`", {"cap", "floor", "levels", "looks", "surface", "format", "preset", "overrides"}},
      {"under `save:`", {"message"}},
  };
  for (const auto& [home, keys] : homes_of_keys) {
    if (std::ranges::count(keys, key) > 0) return home;
  }
  return std::nullopt;
}

std::expected<GlobList, std::string> compile(std::vector<std::string> patterns) {
  try {
    return GlobList(std::move(patterns));
  } catch (const std::invalid_argument& cause) {
    return std::unexpected(cause.what());
  }
}

}  // namespace

const Node* find_entry(const Node& block, std::string_view key) {
  const auto found = std::ranges::find(block.children, key, &Node::key);
  return block.type != Type::map || found == block.children.end() ? nullptr : &*found;
}

void Reader::error(yaml::Position at, std::string_view message, std::string cure) {
  failed_ = true;
  if (diagnostics_.size() == max_diagnostics) return;
  diagnostics_.push_back({Diagnostic::Severity::error, file_, at.line, at.column, one_line(message), std::move(cure)});
}

void Reader::warn(yaml::Position at, std::string_view message, std::string cure) {
  if (diagnostics_.size() >= max_diagnostics / 2) return;
  diagnostics_.push_back(
      {Diagnostic::Severity::warning, file_, at.line, at.column, one_line(message), std::move(cure)});
}

std::vector<Diagnostic> Reader::diagnostics() const {
  auto sorted = diagnostics_;
  std::ranges::sort(sorted, {}, [](const Diagnostic& one) { return std::tie(one.line, one.column, one.message); });
  return sorted;
}

void Reader::wrong_value(const Node& node, std::string_view wanted, std::string cure) {
  const std::string found = node.type == Type::text   ? shown(node.text)
                            : node.type == Type::list ? "a list"
                            : node.type == Type::map  ? "a block of keys"
                                                      : "nothing";
  const std::string subject = node.key.empty() ? "" : " for " + shown(node.key);
  error(node.at, fmt::format("expected {}{}, but found {}", wanted, subject, found), std::move(cure));
}

std::vector<const Node*> Reader::entries(const Node& node) {
  std::vector<const Node*> found;
  if (node.type == Type::text || node.type == Type::list) {
    wrong_value(node, "a block of keys", "Write `key: value` lines, with a space after each colon.");
    return found;
  }
  std::map<std::string_view, int> lines;
  for (const Node& entry : node.children) {
    if (const auto [first, fresh] = lines.emplace(entry.key, entry.key_at.line); fresh) {
      found.push_back(&entry);
    } else {
      error(entry.key_at, fmt::format("{} is already set on line {}", shown(entry.key), first->second),
            "Keep one of the two. If this starts a new step, put `- ` before it.");
    }
  }
  return found;
}

void Reader::block(const Node& node, const std::vector<Field>& fields) {
  for (const Node* entry : entries(node)) {
    if (const auto field = std::ranges::find(fields, entry->key, &Field::key); field != fields.end()) {
      field->read(*entry);
    } else {
      unknown_key(*entry, fields);
    }
  }
}

void Reader::unknown_key(const Node& entry, const std::vector<Field>& fields) {
  if (entry.key.starts_with("\u00A0")) {
    error(entry.key_at, "this line is indented with no-break spaces, as happens when YAML is pasted from a web page",
          "Replace them with ordinary spaces.");
  } else if (const auto home = home_of(entry.key)) {
    error(entry.key_at, fmt::format("`{}` does not belong here", entry.key),
          fmt::format("Check its indentation: it goes {}.", *home));
  } else {
    std::vector<std::string_view> keys(fields.size());
    std::ranges::transform(fields, keys.begin(), &Field::key);
    error(entry.key_at, "unknown key " + shown(entry.key), suggest(entry.key, keys));
  }
}

std::vector<Node> Reader::texts(const Node& node) {
  std::vector<Node> items = node.type == Type::list ? node.children : std::vector{node};
  std::erase_if(items, [&](const Node& item) { return text(item).empty(); });
  return items;
}

std::string Reader::text(const Node& node) {
  if (!trimmed(node.text).empty()) return node.text;
  wrong_value(node, "text",
              node.children.empty() ? "Give it a value, or remove it."
                                    : "Give one value, in quotes if it starts with `{` or `[` or holds `: `.");
  return {};
}

std::string Reader::choice(const Node& node, std::span<const std::string_view> choices) {
  if (std::ranges::count(choices, node.text) > 0) return node.text;
  wrong_value(node, fmt::format("`{}`", fmt::join(choices, "` or `")), suggest(node.text, choices));
  return {};
}

std::optional<double> Reader::number(const Node& node, const NumberRule& rule) {
  double value = 0;
  const char* end = node.text.data() + node.text.size();
  const auto [stop, failure] = std::from_chars(node.text.data(), end, value);
  const bool is_number = failure == std::errc() && stop == end && std::isfinite(value);
  if (is_number && !node.quoted && rule.allows(value)) return value;
  wrong_value(node, rule.wanted(),
              !is_number    ? "Write digits and at most a decimal point, such as 4000 or 0.8."
              : node.quoted ? "Remove the quotes."
                            : "Choose a value in that range.");
  return std::nullopt;
}

std::optional<bool> Reader::boolean(const Node& node) {
  const std::u32string word = folded(node.text);
  if (!node.quoted && (word == U"true" || word == U"false")) return word == U"true";
  wrong_value(node, "`true` or `false`", "Write one of the two, without quotes.");
  return std::nullopt;
}

GlobList Reader::globs(const Node& node) {
  if (patterns_.count > max_patterns_in_file) return {};
  const std::vector<Node> items = texts(node);
  std::vector<std::string> patterns(items.size());
  std::ranges::transform(items, patterns.begin(), &Node::text);
  auto list = compile(std::move(patterns));
  if (!list) {
    // Where no pattern is at fault alone, the list is too long.
    if (!blame_patterns(items)) unusable_globs(node.at, shown(node.key), list.error());
    return {};
  }
  patterns_.count += list->expansion().count;
  patterns_.letters += list->expansion().letters;
  if (patterns_.count <= max_patterns_in_file) return std::move(*list);
  error(node.at, fmt::format("the file has over {} patterns, with braces expanded", max_patterns_in_file),
        "Cover more files with each, by * and **.");
  return {};
}

bool Reader::blame_patterns(std::span<const Node> items) {
  bool found = false;
  for (const Node& item : items.first(std::min(items.size(), max_diagnostics))) {
    const auto alone = compile({item.text});
    if (!alone) unusable_globs(item.at, "the pattern " + shown(item.text), alone.error());
    found = found || !alone;
  }
  return found;
}

void Reader::unusable_globs(yaml::Position at, std::string_view subject, std::string_view cause) {
  error(at, fmt::format("{} cannot be used: {}", subject, cause), "Patterns have *, ?, [a-z], {a,b} and **.");
}

}  // namespace actions
