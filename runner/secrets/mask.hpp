#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "actions/action.hpp"

namespace runner::secrets {

// The ways in which programs commonly print a value: as it is, line by line, and in base64, URLs and JSON.
std::set<std::string> spellings_of(const std::string& value);

// Finds secrets in text, in each of their spellings. It reads past blanks, line ends and terminal codes, which programs
// put into what they wrap, indent or colour.
class Mask {
 public:
  Mask() = default;
  explicit Mask(const actions::Variables& secrets);

  bool empty() const { return names_.empty(); }
  // With `***` in place of each secret.
  std::string conceal(std::string_view text) const;
  // The name of a secret that `bytes` hold.
  std::optional<std::string> found_in(std::string_view bytes) const;
  // For text that comes in pieces: takes from `pending` all but an end that may yet become a secret, and conceals it.
  std::string take_settled(std::string& pending) const;

 private:
  std::map<std::string, std::string> names_;  // By spelling.
};

}  // namespace runner::secrets
