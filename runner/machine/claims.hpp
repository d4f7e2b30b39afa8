#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runner/machine/eligibility.hpp"
#include "runner/machine/run_folder.hpp"
#include "runner/machine/site.hpp"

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
  Claims(Site& site, Policy policy, std::chrono::seconds lease);

  // `before_push` sees each claim that is about to be pushed, and may yet be lost.
  std::optional<Claim> claim_next(const std::function<void(const Claim&)>& before_push);
  // The runs that the last search passed over, each with why.
  const std::vector<ledger::Run>& left() const { return left_; }
  // Those among them that were this machine's to take, but for what it lacks.
  const std::vector<ledger::Decline>& declined() const { return declined_; }

 private:
  std::optional<Claim> claim_on(const scheduling::View& view, ledger::Ledger& ledger, const std::string& branch,
                                const scheduling::IsMaker& is_maker);
  Claim take(scheduling::QueuedRun queued) const;

  Site& site_;
  Policy policy_;
  std::chrono::seconds lease_;
  std::vector<ledger::Run> left_;
  std::vector<ledger::Decline> declined_;
  // Each branch that had nothing queued, with what that rested on: a hub can have hundreds.
  std::map<std::string, std::string> quiet_;
};

}  // namespace runner::machine
