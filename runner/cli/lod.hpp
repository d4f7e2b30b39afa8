#pragma once

#include "runner/manual/manual.hpp"

namespace runner::cli {

// `runner lod`, with the arguments after its name. Returns the exit status, or throws Error.
int lod(const std::vector<std::string>& arguments);
manual::Usage lod_usage();

}  // namespace runner::cli
