#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

namespace runner::os {

// A file name for one line of a message: as it is, or quoted and escaped where it holds more than plain text.
inline std::string shown(std::string_view name) {
  std::string quoted = fmt::format("{:?}", name);
  return quoted.size() == name.size() + 2 ? std::string(name) : quoted;
}

}  // namespace runner::os
