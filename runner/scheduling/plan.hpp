// What each action of a branch has to do, and what becomes of its outputs.
#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "actions/parse.hpp"
#include "runner/scheduling/history.hpp"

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
  Plan(const Snapshot& snapshot, std::string branch);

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
  // What the run left unsaved waits again, and its action moves on to its save.
  void end(const ledger::Run& run);

 private:
  const Snapshot& snapshot_;
  std::string branch_;
  git::Id tip_;
  std::vector<actions::ParsedAction> actions_;
  ledger::BranchProgress progress_;
};

// The action's progress brought up to the branch's tip, with every file that is due listed as waiting. `all` are the
// tip's actions.
ledger::Progress advance(const Snapshot& snapshot, const std::string& branch,
                         std::span<const actions::ParsedAction> all, const actions::Action& action);
// Whether a file named by the ledger can be given to the action at `tip`. Anyone who can push can write the ledger.
bool can_take(const Snapshot& snapshot, const git::Id& tip, const actions::Action& action, const ledger::DueFile& file);

// What becomes of a finished run's outputs, now that its branch may have moved.
struct Landing {
  std::optional<std::string> overtaken;   // Why the result is out of date, if it is.
  std::vector<git::Edit> edits;           // To go on top of the tip.
  std::vector<ledger::Output> outputs;    // For the record: the same, and those that the tip has already.
  std::vector<ledger::Output> rewritten;  // Those that the run's own commit had already.
  std::vector<std::string> notes;         // For the log: each output that gave way to a person's file.
};

// The run's branch must exist.
Landing plan_landing(const Snapshot& snapshot, const ledger::Run& run, const actions::Action& action,
                     const std::vector<git::Edit>& outputs);

}  // namespace runner::scheduling
