// The two programs that run inside the sandbox.
#pragma once

#include <string>
#include <vector>

namespace runner::worker {

// `runner worker`: runs the steps in order, in the current folder, up to the first that fails.
void serve_run(const std::vector<std::string>& arguments);

// `runner step NAME`: does the worker's tasks for a built-in step, one at a time.
void serve_step(const std::string& name);

}  // namespace runner::worker
