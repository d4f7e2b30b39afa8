#include "actions/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

#include <utf8proc.h>

namespace actions {
namespace {

constexpr char32_t stray_bytes = 0xDC00;  // Surrogates, which UTF-8 cannot spell.

bool is_stray(char32_t point) {
  return point >= stray_bytes && point <= stray_bytes + 0xFF;
}

std::vector<utf8proc_int32_t> code_points(std::string_view text) {
  std::vector<utf8proc_int32_t> points;
  points.reserve(text.size());
  while (!text.empty()) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    utf8proc_int32_t point = 0;
    const auto length = utf8proc_iterate(bytes, std::ssize(text), &point);
    points.push_back(length > 0 ? point : stray_bytes + bytes[0]);
    text.remove_prefix(length > 0 ? length : 1);
  }
  return points;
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

}  // namespace

std::u32string decode(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return {text.begin(), text.end()};
  auto points = code_points(text);
  points.resize(utf8proc_normalize_utf32(points.data(), std::ssize(points), UTF8PROC_COMPOSE));
  return {points.begin(), points.end()};
}

std::string encode(std::u32string_view text) {
  std::string bytes;
  for (const char32_t point : text) {
    std::array<utf8proc_uint8_t, 4> unit{};
    bytes.append(unit.begin(), unit.begin() + utf8proc_encode_char(point, unit.data()));
  }
  return bytes;
}

bool is_utf8(std::string_view text) {
  return std::ranges::none_of(code_points(text), is_stray);
}

char32_t upper_case(char32_t letter) {
  return utf8proc_toupper(letter);
}

// By way of upper case, so that both Greek sigmas meet.
char32_t fold_case(char32_t letter) {
  if (letter < 0x80) return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  return utf8proc_tolower(upper_case(letter));
}

std::u32string folded(std::string_view text) {
  std::u32string letters = decode(text);
  std::ranges::transform(letters, letters.begin(), fold_case);
  return letters;
}

std::string one_line(std::string_view text) {
  std::u32string line;
  for (const utf8proc_int32_t point : code_points(text)) {
    const auto category = utf8proc_category(point);
    const bool unsafe = is_stray(point) || category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
                        category == UTF8PROC_CATEGORY_ZP;
    line += unsafe ? U' ' : static_cast<char32_t>(point);
  }
  return encode(line);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::optional<std::string_view> nearest(std::string_view word, std::span<const std::string_view> choices) {
  const std::u32string letters = folded(word);
  const auto distance = [&](std::string_view choice) { return edit_distance(letters, folded(choice)); };
  const std::string_view best = std::ranges::min(choices, {}, distance);
  if (distance(best) > (best.size() > 3 ? 2 : 1)) return std::nullopt;
  return best;
}

std::optional<double> percentage_in(std::string_view text) {
  double value = 0;
  const char* stop = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  if (text.substr(stop - text.data()) != "%" || !(value >= 1e-9 && value <= 100)) return std::nullopt;
  return value;
}

}  // namespace actions
