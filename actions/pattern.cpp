#include "actions/pattern.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <stdexcept>

#include <fmt/core.h>

#include "actions/text.hpp"

namespace actions {
namespace {

// The index of the `]` that closes the set at `open`. As in a shell, a `]` that comes first is a member.
std::size_t end_of_set(std::u32string_view text, std::size_t open) {
  const bool negated = open + 1 < text.size() && (text[open + 1] == '!' || text[open + 1] == '^');
  const std::size_t close = text.find(']', open + (negated ? 3 : 2));
  if (close == std::u32string_view::npos) throw std::invalid_argument("a `[` is never closed; `[[]` matches a `[`");
  return close;
}

void check_count(std::size_t count) {
  if (count > max_patterns) throw std::invalid_argument(fmt::format("its braces make over {} patterns", max_patterns));
}

// Consumes `rest` up to its end or, within braces, up to the `,` or `}` that ends the alternative.
std::vector<std::u32string> expand(std::u32string_view& rest, bool within_braces) {
  std::vector<std::u32string> heads(1);
  while (!rest.empty() && !(within_braces && (rest[0] == ',' || rest[0] == '}'))) {
    if (rest[0] == '}') throw std::invalid_argument("a `}` has no `{`; `[}]` matches a `}`");
    if (rest[0] != '{') {
      const auto piece = rest.substr(0, rest[0] == '[' ? end_of_set(rest, 0) + 1 : 1);
      for (auto& head : heads) head += piece;
      rest.remove_prefix(piece.size());
      continue;
    }
    std::vector<std::u32string> joined;
    do {
      rest.remove_prefix(1);
      for (const auto& tail : expand(rest, true)) {
        check_count(joined.size() + heads.size());
        for (const auto& head : heads) joined.push_back(head + tail);
      }
      if (rest.empty()) throw std::invalid_argument("a `{` is never closed; `[{]` matches a `{`");
    } while (rest[0] == ',');
    rest.remove_prefix(1);
    heads = std::move(joined);
  }
  return heads;
}

// Wildcard matching for letters and for folders alike. Only the latest wildcard ever needs to take more.
template <typename Parts, typename Items>
bool match_sequence(const Parts& parts, const Items& items) {
  std::size_t part = 0;
  std::optional<std::size_t> after_wild;
  std::size_t wild_end = 0;
  for (std::size_t item = 0; item < items.size();) {
    if (part < parts.size() && parts[part].is_wild()) {
      after_wild = ++part;
      wild_end = item;
    } else if (part < parts.size() && parts[part].matches(items[item])) {
      ++part;
      ++item;
    } else if (after_wild) {
      part = *after_wild;
      item = ++wild_end;
    } else {
      return false;
    }
  }
  return std::all_of(parts.begin() + part, parts.end(), [](const auto& left) { return left.is_wild(); });
}

}  // namespace

std::vector<std::u32string> expand_braces(std::u32string_view pattern) {
  return expand(pattern, false);
}

Pattern::Pattern(std::u32string_view text) {
  for (std::u32string_view name : split(text, U'/')) {
    if (name.empty() || name == U".") continue;
    if (name == U"..") throw std::invalid_argument("`..` leads out of the project; patterns start at its root");
    // `**.obj` is `**/*.obj`, as in GitHub's workflows.
    if (name.starts_with(U"**")) segments_.emplace_back();
    if (name != U"**") segments_.push_back(parse_segment(name));
  }
  if (text.ends_with('/')) segments_.emplace_back();
  if (segments_.empty()) throw std::invalid_argument("it names no file; `**` matches every file");
  if (segments_.back().is_wild()) segments_.push_back(parse_segment(U"*"));
}

Pattern::Segment Pattern::parse_segment(std::u32string_view text) {
  Segment segment;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[') {
      const std::size_t close = end_of_set(text, at);
      segment.tokens.push_back(parse_set(text.substr(at + 1, close - at - 1)));
      at = close;
    } else if (text[at] == '*') {
      if (at == 0 || text[at - 1] != '*') segment.tokens.push_back({.type = Token::Type::any_text});
    } else if (text[at] == '?') {
      segment.tokens.push_back({.type = Token::Type::any_letter});
    } else {
      segment.tokens.push_back({.letter = fold_case(text[at]), .written = text[at]});
    }
  }
  return segment;
}

Pattern::Token Pattern::parse_set(std::u32string_view text) {
  Token set{.type = Token::Type::set, .negated = text[0] == '!' || text[0] == '^'};
  if (set.negated) text.remove_prefix(1);
  while (!text.empty()) {
    const auto range = text.substr(0, text.size() >= 3 && text[1] == '-' ? 3 : 1);
    if (range.front() > range.back()) {
      throw std::invalid_argument(fmt::format("the range `{}` runs backwards", encode(range)));
    }
    set.ranges.emplace_back(range.front(), range.back());
    text.remove_prefix(range.size());
  }
  return set;
}

bool Pattern::Token::matches(char32_t folded_letter) const {
  if (type == Type::letter) return letter == folded_letter;
  if (type != Type::set) return true;
  const char32_t upper = upper_case(folded_letter);
  return negated != std::ranges::any_of(ranges, [&](const auto& range) {
           const auto [first, last] = range;
           return (first <= folded_letter && folded_letter <= last) || (first <= upper && upper <= last) ||
                  fold_case(first) == folded_letter;
         });
}

char32_t Pattern::Token::example() const {
  if (type == Type::letter) return written;
  if (type == Type::set && !negated) return ranges.front().first;
  return matches('a') ? 'a' : '0';
}

bool Pattern::Segment::matches(std::u32string_view name) const {
  return match_sequence(tokens, name);
}

bool Pattern::matches(Names path) const {
  return match_sequence(segments_, path);
}

bool Pattern::may_match_below(Names folder) const {
  for (std::size_t depth = 0; depth < folder.size(); ++depth) {
    if (segments_[depth].is_wild()) return true;
    if (depth + 1 == segments_.size() || !segments_[depth].matches(folder[depth])) return false;
  }
  return true;
}

bool Pattern::matches_all_below(Names folder) const {
  const auto folders = std::span(segments_).first(segments_.size() - 1);
  const auto& name = segments_.back().tokens;
  return name.size() == 1 && name[0].is_wild() && !folders.empty() && folders.back().is_wild() &&
         match_sequence(folders, folder);
}

bool Pattern::may_overlap(const Pattern& other) const {
  const auto clash = [](const auto& mine, const auto& theirs) {
    const auto is_letter = [](const Token& token) { return token.type == Token::Type::letter; };
    const auto [one, two] = std::ranges::mismatch(mine, theirs, [&](const Token& a, const Token& b) {
      return is_letter(a) && is_letter(b) && a.letter == b.letter;
    });
    const bool has_one = one != mine.end(), has_two = two != theirs.end();
    return (has_one || has_two) && (!has_one || is_letter(*one)) && (!has_two || is_letter(*two));
  };
  for (std::size_t depth = 0; depth < std::min(segments_.size(), other.segments_.size()); ++depth) {
    if (segments_[depth].is_wild() || other.segments_[depth].is_wild()) break;
    if (clash(segments_[depth].tokens, other.segments_[depth].tokens)) return false;
  }
  const Segment &last = segments_.back(), &other_last = other.segments_.back();
  return last.is_wild() || other_last.is_wild() ||
         !clash(last.tokens | std::views::reverse, other_last.tokens | std::views::reverse);
}

std::string Pattern::example(std::u32string_view folders) const {
  std::u32string path;
  for (const Segment& segment : segments_) {
    for (const Token& token : segment.tokens) {
      path += token.is_wild() ? std::u32string(U"name") : std::u32string(1, token.example());
    }
    path += segment.is_wild() ? folders : U"/";
  }
  path.pop_back();
  return encode(path);
}

}  // namespace actions
