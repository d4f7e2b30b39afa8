// What a CI job does: save, or only check.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "runner/ci/console.hpp"
#include "runner/ci/job.hpp"
#include "runner/machine/machine.hpp"

namespace runner::ci {

using Describe = std::function<std::string(const ledger::Run&)>;

// Takes and saves the runs of the options' `ci_branch`, those of a cancelled job included, and names what is left.
// True if it pushed a save.
bool work(machine::Client& client, const machine::Options& options, Console& console, const Describe& describe,
          const std::stop_token& stop);

// Runs, on the checked-out commit, what a request's changes set off, or else what is waiting on the job's branch.
// Pushes nothing. A run that fails or would change a file fails the console. True if a file would change.
bool check(machine::Client& client, const JobFacts& job, const machine::Options& options, Console& console,
           const std::stop_token& stop);

}  // namespace runner::ci
