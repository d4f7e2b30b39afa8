#pragma once

#include <cstdlib>
#include <string>

namespace runner::os {

// Of this process's environment. Empty where it is not set.
inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace runner::os
