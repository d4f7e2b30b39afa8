// A run's life in the ledger: claimed with a lease, and then closed, or taken back from a machine that is gone.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runner/machine/client.hpp"
#include "runner/machine/eligibility.hpp"
#include "runner/machine/execution.hpp"
#include "runner/machine/run_folder.hpp"

namespace runner::machine {

struct Claim {
  ledger::Run run;  // Failed already, and without a folder, where the action file is broken.
  actions::Action action;
  std::shared_ptr<RunFolder> folder;
  actions::Variables secrets;
};

std::int64_t unix_time();

// How a broken action file shows among the runs.
ledger::Run failure_of(const actions::ParsedAction& broken, const scheduling::Plan& plan);

// Finds the runs that this machine should take, and makes them its own in the ledger.
class Claims {
 public:
  Claims(Client& client, Policy policy, std::chrono::seconds lease);

  std::optional<Claim> claim_next();
  // The runs that the last search passed over, each with why.
  const std::vector<ledger::Run>& left() const { return left_; }
  // Those among them that were this machine's to take, but for what it lacks.
  const std::vector<ledger::Decline>& declined() const { return declined_; }

 private:
  std::optional<Claim> claim_on(const scheduling::Snapshot& snapshot, ledger::Ledger& ledger, const std::string& branch,
                                const scheduling::IsMaker& is_maker);
  Claim take(scheduling::QueuedRun queued) const;

  Client& client_;
  Policy policy_;
  std::chrono::seconds lease_;
  std::vector<ledger::Run> left_;
  std::vector<ledger::Decline> declined_;
  // Each branch that had nothing queued, with what that rested on: a hub can have hundreds.
  std::map<std::string, std::string> quiet_;
};

// An open run that will never end by itself.
struct Orphan {
  ledger::Run run;
  std::string reason;
};

struct Orphans {
  std::vector<Orphan> found;
  std::optional<std::chrono::seconds> next_lapse;  // Of another machine's lease.
};

// A lease has lapsed once this machine has seen it unrenewed for its whole length, so clocks need not agree.
Orphans find_orphans(Client& client);

// Whether the ledger still has the run as running under this claim.
bool still_holds(const ledger::Ledger& ledger, const ledger::Run& claimed);

// Pushes a run's save and its record together, and returns the record. Saves nothing once the claim is lost.
ledger::Run close_run(Client& client, FinishedRun result, const actions::Action& action, const std::string& log);

// Ends a run that nobody is working on, and puts its files back in the queue. Absent if its lease has moved since.
std::optional<ledger::Run> reclaim_run(Client& client, const ledger::Run& run, const std::string& reason);

}  // namespace runner::machine
