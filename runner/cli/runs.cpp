#include "runner/cli/commands.hpp"

int runner::cli::runs(const RunsOptions&) {
  return 2;
}

int runner::cli::runs_log(const RunsLogOptions&) {
  return 2;
}

int runner::cli::runs_retry(const RunNumberOptions&) {
  return 2;
}

int runner::cli::runs_cancel(const RunNumberOptions&) {
  return 2;
}

int runner::cli::runs_add(const RunsAddOptions&) {
  return 2;
}
