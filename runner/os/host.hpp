#pragma once

#include <stop_token>
#include <string>

namespace runner::os {

std::string host_name();

// From now on Ctrl-C, SIGTERM and a closed terminal ask for a stop, and a second one ends the process.
// A closed pipe no longer does. Call before starting any thread.
std::stop_token stop_on_signals();

}  // namespace runner::os
