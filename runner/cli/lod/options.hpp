#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lodchain/batch.hpp"

namespace runner::cli {

struct LodOptions {
  std::vector<std::string> paths;
  lodchain::SettingsFor settings_for;
  bool json = false;
  bool step = false;  // As the built-in step, which takes its files from standard input.
};

// Absent once it has printed the help. Throws UsageError.
std::optional<LodOptions> parse_lod_options(const std::vector<std::string>& arguments);

}  // namespace runner::cli
