#include "runner/cli/commands.hpp"

int runner::cli::check(const ProjectOptions&) {
  return 2;
}
