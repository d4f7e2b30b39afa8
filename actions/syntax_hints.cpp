#include "actions/syntax_hints.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actions/text.hpp"

namespace actions::yaml {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// The column from 0 at which the line's value starts, after any `- ` and `key: `.
std::size_t value_start(std::string_view line) {
  const std::size_t key = std::min(line.find_first_not_of("- "), line.size());
  const std::size_t colon =
      line.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-", key);
  if (colon == nowhere || !line.substr(colon).starts_with(": ")) return key;
  return std::min(line.find_first_not_of(' ', colon + 1), line.size());
}

// Where an item of `[a, b]` holds, outside quotes, a character that YAML takes for its own.
std::size_t unquoted_glob_in_list(std::string_view list) {
  bool item_starts = true;
  for (std::size_t at = 1; at < list.size() && list[at] != ']'; ++at) {
    const char letter = list[at];
    if (item_starts && (letter == '"' || letter == '\'')) {
      at = list.find(letter, at + 1);
      if (at == nowhere) break;
    } else if (std::string_view(item_starts ? "*!?[" : "{?[").contains(letter)) {
      return at;
    }
    if (letter != ' ') item_starts = letter == ',';
  }
  return nowhere;
}

std::string advice_to_quote(std::string_view value) {
  constexpr std::size_t longest_to_repeat = 200;
  const bool suits_double_quotes = value.find_first_of("\"\\") == nowhere;
  if (value.size() > longest_to_repeat || (!suits_double_quotes && value.contains('\''))) {
    return "In place of quotes, write `|` after the key, and the value indented on the next line.";
  }
  return fmt::format("Put the value in quotes: {0}{1}{0}.", suits_double_quotes ? '"' : '\'', one_line(value));
}

std::optional<Mistake> explain_value(std::string_view value, Position start) {
  const auto at = [&](std::size_t offset) { return Position{start.line, start.column + static_cast<int>(offset)}; };
  if (value.empty() || value[0] == '#') return std::nullopt;
  if (const std::size_t glob = value[0] == '[' ? unquoted_glob_in_list(value) : nowhere; glob != nowhere) {
    return Mistake{at(glob), fmt::format("an unquoted `{}` here is YAML syntax, not a pattern", value[glob]),
                   "Put each pattern in quotes: [\"*.obj\", \"Props/*.{obj,glb}\"]."};
  }
  if (std::string_view("\"'[").contains(value[0])) return std::nullopt;
  if (std::string_view("*!@`%").contains(value[0]) || (value[0] == '{' && !value.contains(": "))) {
    return Mistake{start, fmt::format("a value that starts with `{}` needs quotes", value[0]), advice_to_quote(value)};
  }
  if (const std::size_t colon = value.find(": "); colon != nowhere && value[0] != '{') {
    return Mistake{at(colon), "a value that holds `: ` needs quotes", advice_to_quote(value)};
  }
  return std::nullopt;
}

std::optional<Mistake> explain_line(std::string_view line, int number) {
  const auto at = [&](std::size_t column) { return Position{number, static_cast<int>(column) + 1}; };
  if (const std::size_t tab = line.find('\t'); tab < line.find_first_not_of(" \t")) {
    return Mistake{at(tab), "this line is indented with a tab", "YAML allows only spaces: use two for each level."};
  }
  if (const std::size_t space = line.find("\u00A0"); space != nowhere) {
    return Mistake{at(space), "this line has no-break spaces, as text pasted from a web page may",
                   "Replace them with ordinary spaces."};
  }
  if (line.starts_with("```")) return Mistake{at(0), "this is Markdown's code fence", "Remove both ``` lines."};
  const std::size_t start = value_start(line);
  return explain_value(trimmed(line.substr(start)), at(start));
}

// Text after the `]` or quote at which YAML ends a value, as in `[ -f a ] && b` and `"./a b" --c`.
std::optional<Mistake> explain_early_end(std::string_view line, int number) {
  const std::size_t start = value_start(line);
  const std::string_view value = trimmed(line.substr(start));
  if (value.find_first_of("\"'[") != 0) return std::nullopt;
  const std::size_t end = value.find(value[0] == '[' ? ']' : value[0], 1);
  if (end == nowhere) return std::nullopt;
  const std::string_view rest = trimmed(value.substr(end + 1));
  if (rest.empty() || std::string_view("#:,]}").contains(rest[0])) return std::nullopt;
  return Mistake{{number, static_cast<int>(start) + 1},
                 fmt::format("a value that starts with `{}` needs quotes around all of it", value[0]),
                 advice_to_quote(value)};
}

}  // namespace

std::optional<Mistake> find_lost_indentation(std::string_view text) {
  std::optional<Mistake> found;
  bool after_on = false;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (trimmed(line).empty() || trimmed(line).starts_with('#')) continue;
    if (line.starts_with(' ') || line.starts_with('\t')) return std::nullopt;
    if (after_on && line.starts_with("push:")) {
      found = {{number, 1},
               "this file has lost its indentation, as happens when YAML is pasted from a web page",
               "Indent each key under its parent by two spaces:\n"
               "  on:\n    push:\n      paths: [...]\n  needs:\n    read: [...]\n"
               "  steps:\n    - name: ...\n      run: ...\n  save:\n    message: ..."};
    }
    after_on = line.starts_with("on:");
  }
  return found;
}

Mistake explain_syntax_error(std::string_view text, Position at, std::string_view complaint) {
  const auto lines = split(text, '\n');
  if (complaint.ends_with("in scalar")) {
    const auto open = std::ranges::find_if(lines, [](std::string_view line) {
      const std::string_view value = line.substr(value_start(line));
      return value.find_first_of("\"'[") == 0 && std::ranges::count(value, value[0] == '\'' ? '\'' : '"') % 2 == 1;
    });
    if (open != lines.end()) {
      return {{static_cast<int>(open - lines.begin()) + 1, static_cast<int>(value_start(*open)) + 1},
              "a quote is never closed",
              "Close it at the end of the value."};
    }
  }
  at.line = std::min(at.line, static_cast<int>(lines.size()));
  if (complaint.starts_with("unknown escape") || complaint.starts_with("bad character found while scanning hex")) {
    return {at, "a `\\` within double quotes starts an escape", "Write `/` between folders, or use single quotes."};
  }
  auto mistake = explain_line(lines[at.line - 1], at.line);
  if (!mistake) mistake = explain_early_end(lines[at.line - 1], at.line);
  // The parser often notices a mistake only on the next line.
  if (!mistake && at.line > 1) mistake = explain_line(lines[at.line - 2], at.line - 1);
  if (mistake) return *mistake;
  return {at, fmt::format("this is not valid YAML: {}", one_line(complaint)),
          complaint.contains("flow") ? "Close each `[` and `{` on or above this line, with commas between the items."
                                     : "Check the indentation here and on the line above: the keys of one block start "
                                       "in the same column, and each has `: ` after it."};
}

}  // namespace actions::yaml
