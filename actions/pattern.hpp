#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace actions {

inline constexpr std::size_t max_pattern_bytes = 1024;
inline constexpr std::size_t max_patterns = 1024;  // In one list, with braces expanded.

// The patterns without braces that `pattern` stands for. Throws std::invalid_argument.
std::vector<std::u32string> expand_braces(std::u32string_view pattern);

// One glob without braces or `!`. Matching takes at most the product of the two lengths.
class Pattern {
 public:
  // The case-folded parts of a path.
  using Names = std::span<const std::u32string_view>;

  // Throws std::invalid_argument.
  explicit Pattern(std::u32string_view text);

  bool matches(Names path) const;
  bool may_match_below(Names folder) const;
  bool matches_all_below(Names folder) const;
  // False only where they begin, or end, with different letters.
  bool may_overlap(const Pattern& other) const;
  // A plausible path that matches, with `folders` (such as "" or "folder/") for each `**`.
  std::string example(std::u32string_view folders) const;

 private:
  struct Token {
    enum class Type { letter, any_letter, any_text, set };
    Type type = Type::letter;
    char32_t letter = 0;  // Folded.
    char32_t written = 0;
    bool negated = false;
    std::vector<std::pair<char32_t, char32_t>> ranges;

    bool is_wild() const { return type == Type::any_text; }
    bool matches(char32_t folded_letter) const;
    char32_t example() const;
  };

  struct Segment {
    std::vector<Token> tokens;  // None for `**`.

    bool is_wild() const { return tokens.empty(); }
    bool matches(std::u32string_view name) const;
  };

  static Segment parse_segment(std::u32string_view text);
  static Token parse_set(std::u32string_view text);

  std::vector<Segment> segments_;
};

}  // namespace actions
