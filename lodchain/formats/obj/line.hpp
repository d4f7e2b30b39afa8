#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include <fast_float/fast_float.h>

namespace lodchain::obj {

// Reads the fields of OBJ's lines. The text must end with a line end that no backslash continues.
class LineReader {
 public:
  explicit LineReader(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  const char* place() const { return at_; }
  bool done() const { return at_ == end_; }

  // Moves to the next field of this line, if there is one before its end or a comment.
  bool has_field() {
    while (true) {
      while (is_blank(*at_)) ++at_;
      if (*at_ != '\\' || !skip_continuation()) return !is_line_end(*at_) && *at_ != '#';
    }
  }

  bool at_field_end() const { return is_blank(*at_) || is_line_end(*at_) || *at_ == '#' || *at_ == '\\'; }

  bool take(char expected) {
    if (*at_ != expected) return false;
    ++at_;
    return true;
  }

  std::string_view word() {
    const char* start = at_++;
    while (!at_field_end()) ++at_;
    return {start, at_};
  }

  // Names may hold blanks, backslashes and `#`, as in 3ds Max's "Material #25".
  std::string_view rest() {
    while (is_blank(*at_)) ++at_;
    const char* start = at_;
    while (!is_line_end(*at_)) ++at_;
    const char* stop = at_;
    while (stop > start && is_blank(stop[-1])) --stop;
    return {start, stop};
  }

  void next_line() {
    while (!is_line_end(*at_)) ++at_;
    ++at_;
  }

  // Stays in place if the field is not a number.
  std::optional<double> number() {
    const char* start = at_;
    take('+');
    double value = 0;
    const auto [stop, failure] = fast_float::from_chars(at_, end_, value);
    at_ = stop;
    if (failure != std::errc::invalid_argument && at_field_end() && !(*at_ == '#' && at_[-1] == '.')) return value;
    // Microsoft's C library has written NaN and infinity as 1.#QNAN, -1.#IND and 1.#INF.
    if (failure == std::errc() && *at_ == '#') {
      word();
      return std::numeric_limits<double>::quiet_NaN();
    }
    at_ = start;
    return std::nullopt;
  }

  // Saturates, so that a huge index stays out of range.
  std::optional<int32_t> integer() {
    const bool negative = take('-');
    if (!negative) take('+');
    if (!is_digit(*at_)) return std::nullopt;
    uint64_t digits = 0, all_bits = 0;
    const char* at = at_;  // A member could alias the text, and would be stored after every digit.
    for (; is_digit(*at); ++at) {
      digits = digits * 10 + (*at - '0');
      all_bits |= digits;
    }
    at_ = at;
    const int32_t value = all_bits > INT32_MAX ? INT32_MAX : static_cast<int32_t>(digits);
    return negative ? -value : value;
  }

  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

 private:
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }

  bool skip_continuation() {
    const char* next = at_ + 1;
    while (is_blank(*next)) ++next;
    if (!is_line_end(*next)) return false;
    at_ = next + (next[0] == '\r' && next[1] == '\n' ? 2 : 1);
    return true;
  }

  const char* at_;
  const char* end_;
};

}  // namespace lodchain::obj
