#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace actions {

// Code points in composed form, so that a name typed on macOS equals the same name typed elsewhere.
// A byte that is not UTF-8 becomes a value of its own, which no valid text holds.
std::u32string decode(std::string_view text);
std::string encode(std::u32string_view text);
bool is_utf8(std::string_view text);

char32_t fold_case(char32_t letter);
char32_t upper_case(char32_t letter);
std::u32string folded(std::string_view text);

// Valid UTF-8 on one line: control characters and stray bytes become blanks.
std::string one_line(std::string_view text);

std::string_view trimmed(std::string_view text);

// The choice that `word` is most likely a slip for.
std::optional<std::string_view> nearest(std::string_view word, std::span<const std::string_view> choices);

template <typename Char>
std::vector<std::basic_string_view<Char>> split(std::basic_string_view<Char> text, Char separator) {
  std::vector<std::basic_string_view<Char>> parts;
  for (auto end = text.find(separator); end != text.npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

// The number in a text such as "12.5%", if it is above 0 and at most 100.
std::optional<double> percentage_in(std::string_view text);

}  // namespace actions
