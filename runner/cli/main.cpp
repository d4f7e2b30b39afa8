#include "runner/cli/grammar.hpp"
#include "runner/os/terminal.hpp"

int main(int argc, char** argv) {
  try {
    return runner::cli::dispatch(argc, argv);
  } catch (const std::exception& failure) {
    return runner::os::report(failure);
  }
}
