#include "runner/cli/commands.hpp"

int runner::cli::run(const RunOptions&) {
  return 2;
}
