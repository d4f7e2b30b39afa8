#include "actions/reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "actions/pattern.hpp"
#include "actions/text.hpp"

namespace actions {
namespace {

using yaml::Node;
using Type = Node::Type;

constexpr std::size_t max_diagnostics = 100;

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("`{}{}`", text.substr(0, longest), text.size() > longest ? "..." : "");
}

std::size_t edit_distance(std::u32string_view from, std::u32string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char32_t letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t best = std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter == to[at - 1] ? 0 : 1)});
      diagonal = std::exchange(row[at], best);
    }
  }
  return row.back();
}

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
  if (const auto meant = nearest(word, choices)) return fmt::format("Did you mean `{}`?", *meant);
  return fmt::format("The choices here are: {}.", fmt::join(choices, ", "));
}

// Where a key of the language belongs, for one that is found elsewhere.
std::optional<std::string_view> home_of(std::string_view key) {
  static const std::map<std::string_view, std::vector<std::string_view>> homes_of_keys{
      {"at the left margin", {"on", "runs-on", "needs", "steps", "save"}},
      {"under `on:`", {"push"}},
      {"under `push:`", {"paths", "kinds", "branches"}},
      {"under `needs:`", {"read", "write", "tools", "network"}},
      {"in a step, lined up with the key after its `- `", {"run", "uses", "with", "each"}},
      {"under `save:`", {"message"}},
  };
  for (const auto& [home, keys] : homes_of_keys) {
    if (std::ranges::count(keys, key) > 0) return home;
  }
  return std::nullopt;
}

}  // namespace

const Node* find_entry(const Node& block, std::string_view key) {
  const auto found = std::ranges::find(block.children, key, &Node::key);
  return block.type != Type::map || found == block.children.end() ? nullptr : &*found;
}

std::optional<std::string_view> nearest(std::string_view word, std::span<const std::string_view> choices) {
  const std::u32string letters = folded(word);
  const auto distance = [&](std::string_view choice) { return edit_distance(letters, folded(choice)); };
  const std::string_view best = std::ranges::min(choices, {}, distance);
  if (distance(best) > (best.size() > 3 ? 2 : 1)) return std::nullopt;
  return best;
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
  wrong_value(node, rule.wanted,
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

bool Reader::count_patterns(const GlobList& list, yaml::Position at) {
  for (const std::string& pattern : list.patterns()) patterns_ += expand_braces(decode(pattern)).size();
  if (patterns_ <= max_patterns_in_file) return true;
  error(at, fmt::format("the file has over {} patterns, with braces expanded", max_patterns_in_file),
        "Cover more files with each, by * and **.");
  return false;
}

GlobList Reader::globs(const Node& node) {
  if (patterns_ > max_patterns_in_file) return {};
  const std::vector<Node> items = texts(node);
  std::vector<std::string> patterns(items.size());
  std::ranges::transform(items, patterns.begin(), &Node::text);
  const auto compile = [&](std::vector<std::string> list, yaml::Position at, const std::string& subject) {
    try {
      return GlobList(std::move(list));
    } catch (const std::invalid_argument& cause) {
      error(at, fmt::format("{} cannot be used: {}", subject, cause.what()),
            "Patterns have *, ?, [a-z], {a,b} and **.");
      return GlobList();
    }
  };
  try {
    const GlobList list(patterns);
    return count_patterns(list, node.at) ? list : GlobList();
  } catch (const std::invalid_argument&) {
    // Find which patterns are at fault; if none is alone, the list is too long.
    const std::size_t before = diagnostics_.size();
    for (const Node& item : std::span(items).first(std::min(items.size(), max_diagnostics))) {
      compile({item.text}, item.at, "the pattern " + shown(item.text));
    }
    return diagnostics_.size() == before ? compile(patterns, node.at, shown(node.key)) : GlobList();
  }
}

}  // namespace actions
