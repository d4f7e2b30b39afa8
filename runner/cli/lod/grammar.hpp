#pragma once

#include <string>
#include <vector>

#include "actions/glob.hpp"
#include "lodchain/settings.hpp"
#include "runner/manual/usage.hpp"

namespace runner::cli {

// What a stretch of `runner lod`'s command line, up to the next --for, holds besides settings.
struct LodStretch {
  std::vector<std::string> paths;
  bool json = false;
  bool step = false;
  bool wants_help = false;
  bool wants_cap_of_preset = false;
};

// These two throw UsageError.
LodStretch parse_lod_stretch(const std::vector<std::string>& arguments, lodchain::Settings& settings);
actions::GlobList globs_of(const std::vector<std::string>& patterns);

manual::Usage lod_usage();

}  // namespace runner::cli
