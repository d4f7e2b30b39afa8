#include "runner/cli/commands.hpp"

int runner::cli::start(const StartOptions&) {
  return 2;
}
