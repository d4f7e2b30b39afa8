#include "runner/worker/worker.hpp"

#include <cstdio>
#include <exception>

#include <unistd.h>

#include "runner/worker/backstops.hpp"
#include "runner/worker/steps.hpp"

namespace runner::worker {

int worker_main(int argc, char** argv) try {
  const Init init(argc == 2 && argv[1] == std::string_view(confined_word));
  os::write_all(STDOUT_FILENO, ready_signal);
  const Plan plan = decode_plan(os::read_all(STDIN_FILENO));
  set_backstops(plan.most_disk, plan.most_processes);
  if (os::read_all(control_descriptor, 1).empty()) return 1;
  return os::write_all(STDOUT_FILENO, encode(run_plan(plan, init))) ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "error: %s\n", failure.what());
  return 1;
}

}  // namespace runner::worker
