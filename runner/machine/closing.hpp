#pragma once

#include <optional>

#include "runner/machine/execution.hpp"
#include "runner/machine/site.hpp"

namespace runner::machine {

// Whether the ledger still has the run as running under this claim.
bool still_holds(const ledger::Ledger& ledger, const ledger::Run& claimed);

// Pushes a run's save and its record together, and returns the record. Saves nothing once the claim is lost.
ledger::Run close_run(Site& site, Result result, const actions::Action& action, const std::string& log);

// Ends a run that nobody is working on, and puts its files back in the queue. Absent if its lease has moved since.
std::optional<ledger::Run> reclaim_run(Site& site, const ledger::Run& run, const std::string& reason);

}  // namespace runner::machine
