#pragma once

#include "runner/worker/init.hpp"
#include "runner/worker/protocol.hpp"

namespace runner::worker {

// Runs the steps in order, in the current folder, up to the first that fails.
Result run_plan(const Plan& plan, const Init& init);

}  // namespace runner::worker
