#include "runner/cli/commands.hpp"

int runner::cli::sync(const ProjectOptions&) {
  return 2;
}
