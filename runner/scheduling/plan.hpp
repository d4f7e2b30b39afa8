#pragma once

#include <functional>
#include <string>
#include <vector>

#include "actions/parse.hpp"
#include "runner/scheduling/view.hpp"

namespace runner::scheduling {

// A run that no machine has claimed yet.
struct QueuedRun {
  ledger::Run run;  // It has a number only if a person asked for it.
  actions::Action action;
  bool made_here = false;  // This machine is the maker of its files.
  int behind = 0;          // A running run with which it shares a file.
};

using IsMaker = std::function<bool(const std::string& branch, const ledger::DueFile&)>;

// One branch at its tip: its actions, and what each has to do. Storing `progress()` makes the edits last.
class Plan {
 public:
  Plan(const View& view, std::string branch);

  const std::string& branch() const { return branch_; }
  const git::Id& tip() const { return tip_; }
  const std::vector<actions::ParsedAction>& actions() const { return actions_; }
  // Null unless the action is sound and runs on this branch.
  const actions::Action* action(const std::string& file) const;
  const ledger::BranchProgress& progress() const { return progress_; }

  // Runs that people asked for come first.
  std::vector<QueuedRun> queue(const IsMaker& is_maker) const;
  // A queued run of the given files, less those that the action cannot take at the tip.
  ledger::Run run_of(const actions::Action& action, std::vector<ledger::DueFile> files) const;
  // Broken action files that no failed run tells of yet.
  std::vector<const actions::ParsedAction*> unreported() const;

  void note_reported(const std::string& file);
  // The run's files no longer wait.
  void take(const ledger::Run& run);
  // They wait again, unless a newer change already does.
  void give_back(const std::string& action_file, std::vector<ledger::DueFile> files);
  // What the run left unsaved waits again, and the branch moves on to its save, which sets nothing off.
  void end(const ledger::Run& run);

 private:
  const View& view_;
  std::string branch_;
  git::Id tip_;
  std::vector<actions::ParsedAction> actions_;
  ledger::BranchProgress progress_;
};

}  // namespace runner::scheduling
