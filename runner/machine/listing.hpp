#pragma once

#include <cstddef>
#include <vector>

#include "runner/machine/site.hpp"

namespace runner::machine {

// Newest first: every run that is queued or running, and ended ones up to `limit` in all. A queued run's reason says
// what it waits for.
std::vector<ledger::Run> list_runs(Site& site, std::size_t limit);

// Throws Error when there is no such run, or it was pruned.
const ledger::Run& require_run(const ledger::Ledger& ledger, int number);

// As far as it has come, on this machine or else in the hub.
std::string log_of(Site& site, const ledger::Ledger& ledger, const ledger::Run& run);

}  // namespace runner::machine
