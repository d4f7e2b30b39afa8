#include "runner/os/text.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

namespace runner::os {

std::string printable(std::string_view text) {
  std::string line;
  for (const unsigned char byte : text) {
    if (byte == '\n' || byte == '\t') {
      line += ' ';
    } else if (std::iscntrl(byte) != 0) {
      line += fmt::format("\\x{:02x}", byte);
    } else {
      line += static_cast<char>(byte);
    }
  }
  return line;
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::string_view("-_./").contains(byte);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return '\'' + replaced(word, "'", "'\\''") + '\'';
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

bool same_but_for_case(std::string_view one, std::string_view other) {
  const auto lower = [](unsigned char byte) { return std::tolower(byte); };
  return std::ranges::equal(one, other, {}, lower, lower);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace runner::os
