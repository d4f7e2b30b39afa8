#include "runner/os/masking.hpp"

#include <cctype>

#include "runner/os/user_folders.hpp"

namespace runner::os {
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
  const std::string home = home_folder();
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

std::string masked(std::string_view text) {
  return without_home(without_url_credentials(text));
}

}  // namespace runner::os
