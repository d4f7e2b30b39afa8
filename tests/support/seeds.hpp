#pragma once

#include <numeric>
#include <string>
#include <vector>

#include "runner/os/os.hpp"

namespace test {

// A number from the environment.
inline int setting(const char* name, int otherwise) {
  const std::string value = runner::os::variable(name);
  return value.empty() ? otherwise : std::stoi(value);
}

// For a model test. RUNNER_TEST_FIRST and RUNNER_TEST_SEEDS replace the two numbers.
inline std::vector<int> seeds(int first, int count) {
  std::vector<int> all(setting("RUNNER_TEST_SEEDS", count));
  std::iota(all.begin(), all.end(), setting("RUNNER_TEST_FIRST", first));
  return all;
}

}  // namespace test
