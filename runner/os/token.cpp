#include "runner/os/token.hpp"

#include <random>

#include <fmt/core.h>

namespace runner::os {

std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

bool is_token(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace runner::os
