#include "runner/cli/commands.hpp"

int runner::cli::save(const SaveOptions&) {
  return 2;
}
