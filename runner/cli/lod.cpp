#include "runner/cli/lod.hpp"

int runner::cli::lod_main(int, char**) {
  return 2;
}
