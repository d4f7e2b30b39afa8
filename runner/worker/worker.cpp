#include "runner/worker/worker.hpp"

int runner::worker::worker_main(int, char**) {
  return 2;
}
