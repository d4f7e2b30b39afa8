#include "runner/text.hpp"

#include <algorithm>
#include <random>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runner/os/os.hpp"

namespace runner {
namespace {

bool is_in_a_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
}

std::string without_url_credentials(std::string_view text) {
  std::string result;
  for (auto scheme = text.find("://"); scheme != std::string_view::npos; scheme = text.find("://")) {
    result += text.substr(0, scheme + 3);
    text.remove_prefix(scheme + 3);
    const auto at = text.substr(0, text.find_first_of("/ \t\r\n\"<>")).rfind('@');
    if (at == std::string_view::npos) continue;
    result += "***";
    text.remove_prefix(at);
  }
  return result.append(text);
}

std::string without_home(std::string_view text) {
  const std::string home = os::home_folder().string();
  if (home.size() < 2) return std::string(text);
  std::string result;
  for (auto start = text.find(home); start != std::string_view::npos; start = text.find(home)) {
    result += text.substr(0, start);
    text.remove_prefix(start + home.size());
    const bool is_whole = (result.empty() || !is_in_a_name(result.back())) && (text.empty() || !is_in_a_name(text[0]));
    result += is_whole ? std::string_view("~") : home;
  }
  return result.append(text);
}

}  // namespace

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

std::string shown(std::string_view name) {
  std::string quoted = fmt::format("{:?}", name);
  return quoted.size() == name.size() + 2 ? std::string(name) : quoted;
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::string_view("-_./").contains(byte);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return '\'' + replaced(word, "'", "'\\''") + '\'';
}

std::string masked(std::string_view text) {
  return without_home(without_url_credentials(text));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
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

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

bool same_but_for_case(std::string_view one, std::string_view other) {
  return one.size() == other.size() && lower_case(one) == lower_case(other);
}

std::uint64_t stable_hash(std::string_view bytes) {
  return XXH64(bytes.data(), bytes.size(), 0);
}

std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

bool is_token(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace runner
