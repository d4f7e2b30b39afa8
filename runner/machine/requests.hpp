#pragma once

#include <string>
#include <vector>

#include "runner/machine/site.hpp"

// What people ask of the queue. Each throws Error where the request makes no sense, and returns the run's record.
namespace runner::machine {

// On the clone's branch, for every matching file if `paths` is empty, with this machine as the maker.
ledger::Run add_run(Site& site, const std::string& action_name, const std::vector<std::string>& paths);

// A new run for the same files, as they are now.
ledger::Run retry_run(Site& site, int number);

// Its machine stops the steps when it next looks at the hub, and cannot save in any case.
ledger::Run cancel_run(Site& site, int number);

// Takes an ended run's log and reason out of the ledger and its history.
ledger::Run forget_run(Site& site, int number);

}  // namespace runner::machine
