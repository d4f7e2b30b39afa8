#pragma once

#include <string>

#include "runner/os/process.hpp"
#include "runner/sandbox/setting.hpp"

namespace runner::sandbox {

// Starts the worker, with its plan, in a new sandbox. The worker obeys `control`; bubblewrap describes the sandbox on
// `info`. Fills the job's scratch folder.
os::Command bubblewrap_command(const Job& job, Reach reach, int control, int info);

// The worker's process id outside the sandbox, from all that was written to `info`.
int worker_process(const std::string& info);

// Runs an empty script in such a sandbox.
os::Finished try_bubblewrap();

}  // namespace runner::sandbox
