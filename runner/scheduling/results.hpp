#pragma once

#include <span>

#include "runner/git/actions.hpp"
#include "runner/ledger/ledger.hpp"
#include "runner/steps/built_in_step.hpp"

namespace runner::scheduling {

using actions::ProjectPath;

// Holds one commit up against the results that the ledger has for an action's built-in steps.
class Results {
 public:
  // Why a source is, or is not, up to date.
  struct State {
    enum class Cause {
      up_to_date,
      output_lacking,   // Its key is known, and `file` is absent or has other content.
      output_left,      // `file` is of an earlier result, or of a source that is gone.
      output_writable,  // `needs.write` now covers `file`.
      input_changed,    // `file` did.
      settings_changed,
      source_changed,
      never_made,
      conflict,  // `rival` would write `file` too.
    };

    Cause cause = Cause::never_made;
    ProjectPath file;
    const ledger::Result* result = nullptr;  // The nearest one.
    const actions::Action* rival = nullptr;

    bool is_up_to_date() const { return cause == Cause::up_to_date; }
    // Whether `result` has the same key.
    bool can_reuse() const { return cause <= Cause::output_left && result != nullptr; }
  };

  // `all` are the commit's actions. The arguments must outlive it.
  Results(const git::Repository& repository, const ledger::Ledger& ledger, const git::Id& commit,
          const std::string& branch, std::span<const actions::ParsedAction> all, const actions::Action& action);

  State state_of(const ProjectPath& source) const;

  // The edits that give the commit a result's outputs. Absent where a file is in the way that only the step can judge.
  std::optional<std::vector<git::Edit>> edits_to_reuse(const ProjectPath& source, const ledger::Result& result) const;

  // The record of what a step has made. `saved` has each file that the run changed.
  ledger::Result record(const steps::FileResult& made, const std::map<ProjectPath, git::Entry>& saved) const;

 private:
  State compare(const ProjectPath& source, const ledger::Result& result) const;
  std::vector<ProjectPath> leftovers(const ProjectPath& source, const ledger::Result& result) const;
  // Whether the commit's file is a present output of another source, or of another action that has no conflict.
  bool is_anothers(const ProjectPath& source, const ProjectPath& file) const;

  const ledger::Ledger& ledger_;
  git::Files files_;
  const actions::Action& action_;
  std::vector<const actions::Action*> others_;  // With built-in steps, on this branch.
};

}  // namespace runner::scheduling
