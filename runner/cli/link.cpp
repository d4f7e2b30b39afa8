#include "runner/cli/commands.hpp"

int runner::cli::link(const LinkOptions&) {
  return 2;
}
