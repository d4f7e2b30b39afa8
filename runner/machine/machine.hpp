#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "runner/machine/claims.hpp"
#include "runner/machine/execution.hpp"
#include "runner/machine/pacing.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::machine {

struct Options {
  Policy policy;
  int jobs = 1;
  Slots* slots = nullptr;  // Shared with other projects; none gives this one `jobs` of its own.
  bool once = false;
  bool share_network = false;
  sandbox::Limits limits;
  std::chrono::seconds lease = std::chrono::minutes(10);
};

struct Listener {
  std::function<void(const ledger::Run&)> run_moved;  // It was left in the queue, began or ended.
  std::function<void(const Error&)> trouble;          // The machine will try again.
  std::function<void(std::string_view)> log;          // If set, gets each run's log as it comes, on the run's thread.
};

// For a run in the client's mirror, but for its secrets.
RunContext context_of(Client& client, const Options& options);

// Takes runs until `stop`, or with `once` until none is left. Returns how many failed.
int serve(Client& client, const Options& options, const Listener& listener, const std::stop_token& stop);

}  // namespace runner::machine
