// Text as mesh files have it: bytes of no known encoding, whose keywords are ASCII.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace lodchain {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

inline std::string_view without_utf8_mark(std::string_view text) {
  return text.substr(text.starts_with(utf8_mark) ? utf8_mark.size() : 0);
}

inline bool has_utf16_mark(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

// Of ASCII letters only, whatever the locale.
inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

// A `%` that starts no escape stays.
inline std::string percent_decoded(std::string_view uri) {
  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    const char* digits = uri.data() + i + 1;
    uint8_t byte = 0;
    const bool is_escape =
        uri[i] == '%' && i + 2 < uri.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += is_escape ? static_cast<char>(byte) : uri[i];
    if (is_escape) i += 2;
  }
  return path;
}

}  // namespace lodchain
