#pragma once

#include <string>

#include "runner/os/process.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::sandbox {

enum class Reach { nothing, internet, this_machine };

// Starts the worker, with its plan, in a new sandbox. The worker obeys `control`; bubblewrap describes the sandbox on
// `info`. Fills the job's scratch folder.
os::Command worker_command(const Job& job, Reach reach, int control, int info);

// The worker's process id outside the sandbox, from all that was written to `info`.
int worker_process(const std::string& info);

}  // namespace runner::sandbox
