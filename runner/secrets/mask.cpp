#include "runner/secrets/mask.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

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

constexpr auto npos = std::string_view::npos;
constexpr std::string_view stars = "***";
constexpr std::size_t most_held_back = 256 << 10;

// Calls `visit` with the place of each letter. Returns the place of a terminal code that is cut short, or the end.
std::size_t for_each_letter(std::string_view text, const auto& visit) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte > ' ' && byte != 0x7f) {
      visit(at);
    } else if (byte == 0x1b && (at + 1 == text.size() || text[at + 1] == '[')) {
      const std::size_t last = text.find_first_not_of("0123456789;:?", at + 2);
      if (last == npos) return at;
      at = last;
    }
  }
  return text.size();
}

std::string letters_of(std::string_view text) {
  std::string letters;
  letters.reserve(text.size());
  for_each_letter(text, [&](std::size_t at) { letters += text[at]; });
  return letters;
}

// Unlike `find`, memmem takes linear time.
std::size_t search(std::string_view text, std::string_view wanted, std::size_t from = 0) {
  const void* const found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : npos;
}

// A text's letters, and which of them belong to secrets.
class Reading {
 public:
  Reading(std::string_view text, const auto& spellings) : text_(text) {
    const std::size_t end = for_each_letter(text, [&](std::size_t at) {
      letters_ += text[at];
      places_.push_back(at);
    });
    places_.push_back(end);
    reach_.resize(letters_.size());
    open_ = letters_.size();
    for (const std::string& spelling : spellings) look_for(spelling);
  }

  // The text before the first letter that may begin a secret, concealed; or, with `to_the_end`, all of it.
  std::string concealed(bool to_the_end) const {
    const std::size_t stop = to_the_end ? letters_.size() : open_;
    std::string result;
    std::size_t copied = 0;
    for (std::size_t first = 0; first < stop; ++first) {
      if (reach_[first] == 0) continue;
      result.append(text_.substr(copied, places_[first] - copied)).append(stars);
      first = end_of_secrets(first) - 1;
      copied = places_[first] + 1;
    }
    return result.append(text_.substr(copied, std::max(copied, to_the_end ? text_.size() : places_[stop]) - copied));
  }

  // Holds back, too, the secrets that overlap what may be one.
  void widen_open_end() {
    for (std::size_t first = open_; first-- > 0;) {
      if (reach_[first] > open_) open_ = first;
    }
  }
  std::string_view open_text() const { return text_.substr(places_[open_]); }

 private:
  void look_for(std::string_view spelling) {
    for (std::size_t at = search(letters_, spelling); at != npos; at = search(letters_, spelling, at + 1)) {
      reach_[at] = std::max(reach_[at], at + spelling.size());
    }
    for (std::size_t at = letters_.size() - std::min(letters_.size(), spelling.size() - 1); at < open_; ++at) {
      if (spelling.starts_with(std::string_view(letters_).substr(at))) open_ = at;
    }
  }

  std::size_t end_of_secrets(std::size_t first) const {
    std::size_t end = reach_[first];
    for (std::size_t at = first; at < end; ++at) end = std::max(end, reach_[at]);
    return end;
  }

  std::string_view text_;
  std::string letters_;
  std::vector<std::size_t> places_;  // Of each letter in the text, and of their end.
  std::vector<std::size_t> reach_;   // For each letter, the end of the longest secret that it begins; else 0.
  std::size_t open_ = 0;             // The first letter from which the rest is the start of a secret.
};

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

Mask::Mask(const actions::Variables& secrets) {
  for (const auto& [name, value] : secrets) {
    for (const std::string& spelling : spellings_of(value)) names_.emplace(letters_of(spelling), name);
  }
  names_.erase("");
}

std::string Mask::conceal(std::string_view text) const {
  return names_.empty() ? std::string(text) : Reading(text, names_ | std::views::keys).concealed(true);
}

std::optional<std::string> Mask::found_in(std::string_view bytes) const {
  if (names_.empty()) return std::nullopt;
  const std::string letters = letters_of(bytes);
  for (const auto& [spelling, name] : names_) {
    // In binary data, what looks like a terminal code can swallow a secret's first letters.
    if (search(letters, spelling) != npos || search(bytes, spelling) != npos) return name;
  }
  return std::nullopt;
}

std::string Mask::take_settled(std::string& pending) const {
  if (names_.empty()) return std::exchange(pending, {});
  Reading reading(pending, names_ | std::views::keys);
  if (pending.size() <= most_held_back) reading.widen_open_end();
  std::string settled = reading.concealed(false);
  // An endless run of blanks after what may begin a secret must not pile up.
  const std::string_view open = reading.open_text();
  pending = open.size() > most_held_back ? letters_of(open) : std::string(open);
  return settled;
}

}  // namespace runner::secrets
