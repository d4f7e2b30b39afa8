#include "runner/cli/commands.hpp"

int runner::cli::init(const InitOptions&) {
  return 2;
}
