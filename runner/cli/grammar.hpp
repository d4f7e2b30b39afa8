#pragma once

#include "runner/manual/usage.hpp"

namespace runner::cli {

// Runs the command that the arguments name, and returns its exit status. Throws Error.
int dispatch(int argc, char** argv);

// Of every command, `lod` included.
manual::Usage program_usage();

}  // namespace runner::cli
