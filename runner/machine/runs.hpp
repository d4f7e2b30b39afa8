// What people ask about runs, and ask of the queue.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runner/machine/client.hpp"

// What people ask of the queue. Each throws Error where the request makes no sense, and returns the run's record.

namespace runner::machine {

// Newest first: every run that is queued or running, and ended ones up to `limit` in all. A queued run's reason says
// what it waits for.
std::vector<ledger::Run> list_runs(Client& client, std::size_t limit);

// Throws Error when there is no such run, or it was pruned.
const ledger::Run& require_run(const ledger::Ledger& ledger, int number);

// As far as it has come, on this machine or else in the hub.
std::string log_of(Client& client, const ledger::Ledger& ledger, const ledger::Run& run);

// Each of these throws Error where the request makes no sense, and returns the run's record.
// On the clone's branch, for every matching file if `paths` is empty, with this machine as the maker.
ledger::Run add_run(Client& client, const std::string& action_name, const std::vector<git::ProjectPath>& paths);

// A new run for the same files, as they are now.
ledger::Run retry_run(Client& client, int number);

// Its machine stops the steps when it next looks at the hub, and cannot save in any case.
ledger::Run cancel_run(Client& client, int number);

// Takes an ended run's log and reason out of the ledger and its history.
ledger::Run forget_run(Client& client, int number);

}  // namespace runner::machine
