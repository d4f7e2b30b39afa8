#include "runner/cli/commands.hpp"

int runner::cli::push(const ProjectOptions&) {
  return 2;
}
