#include "runner/secrets/spellings.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <string_view>

#include <fmt/core.h>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <nlohmann/json.hpp>

namespace runner::secrets {
namespace {

using Spellings = std::set<std::string>;

// Shorter pieces turn up by chance, or are the punctuation of a key file.
constexpr std::size_t shortest_base64 = 6;
constexpr std::size_t shortest_line = 16;

std::string unpadded_base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Letters = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Letters(bytes.data()), Letters(bytes.data() + bytes.size())};
}

void add_base64(const std::string& value, Spellings& spellings) {
  Spellings found{unpadded_base64(value), unpadded_base64(value + '\n')};
  // Within longer data a value starts at one of three offsets, and shares its outer letters with its neighbours.
  for (std::size_t offset = 0; offset < 3; ++offset) {
    const std::string letters = unpadded_base64(std::string(offset, '\0') + value);
    const std::size_t first = ((offset * 8) + 5) / 6, end = (offset + value.size()) * 8 / 6;
    if (first < end) found.insert(letters.substr(first, end - first));
  }
  for (std::string letters : found) {
    if (letters.size() < shortest_base64) continue;
    spellings.insert(letters);
    std::ranges::replace(letters, '+', '-');
    std::ranges::replace(letters, '/', '_');
    spellings.insert(letters);
  }
}

// Encoders differ in the marks that they leave alone, in the case of their digits, and in how they write a blank.
void add_url_encodings(const std::string& value, Spellings& spellings) {
  for (const std::string_view kept : {"-_.", "-_.~", "-_.*", "-_.~/", "-_.~!*'()", "-_.~!*'();/?:@&=+$,#"}) {
    for (const char* const code : {"%{:02X}", "%{:02x}"}) {
      for (const char* const blank : {"%20", "+"}) {
        std::string encoded;
        for (const char c : value) {
          const auto byte = static_cast<unsigned char>(c);
          if (std::isalnum(byte) != 0 || kept.contains(c)) {
            encoded += c;
          } else {
            encoded += c == ' ' ? blank : fmt::format(fmt::runtime(code), byte);
          }
        }
        spellings.insert(encoded);
      }
    }
  }
}

void add_json(const std::string& value, Spellings& spellings) {
  for (const bool only_ascii : {false, true}) {
    const std::string quoted =
        nlohmann::json(value).dump(-1, ' ', only_ascii, nlohmann::json::error_handler_t::replace);
    spellings.insert(quoted.substr(1, quoted.size() - 2));
  }
}

}  // namespace

std::set<std::string> spellings_of(const std::string& value) {
  Spellings spellings{value};
  for (const auto line : std::views::split(value, '\n')) {
    const auto visible = std::ranges::count_if(line, [](unsigned char byte) { return byte > ' '; });
    if (static_cast<std::size_t>(visible) >= shortest_line) spellings.emplace(line.begin(), line.end());
  }
  add_base64(value, spellings);
  add_url_encodings(value, spellings);
  add_json(value, spellings);
  return spellings;
}

}  // namespace runner::secrets
