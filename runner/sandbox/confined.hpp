#pragma once

#include "runner/os/process.hpp"
#include "runner/sandbox/setting.hpp"

// The sandbox of Landlock and seccomp, for where namespaces are forbidden.
namespace runner::sandbox {

// Starts the worker, with its plan, in a new sandbox. The worker obeys `control`. Fills the job's scratch folder.
os::Command confined_command(const Job& job, Reach reach, int control);

// Runs an empty script in such a sandbox.
os::Finished try_confined();

}  // namespace runner::sandbox
