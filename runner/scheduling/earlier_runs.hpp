#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "actions/action.hpp"
#include "runner/scheduling/owners.hpp"
#include "runner/scheduling/view.hpp"

namespace runner::scheduling {

// Tells whether a run of one action, on any branch, has already done a file's work for one tip.
// It goes by content, so it sees through a rebase, a squash or a cherry-pick.
class EarlierRuns {
 public:
  EarlierRuns(const View& view, const actions::Action& action, git::Id tip, Owners& owners);

  // A run took this content, and the tip has all of its outputs.
  bool outputs_are_here(const std::string& path, const git::Id& blob);
  // The same, and `before` lacked some: the file came together with what was made of it.
  bool outputs_came_along(const std::string& path, const git::Id& blob, const git::Id& before);
  // The outputs are here, or the run's result is behind the tip and only people have changed it since.
  bool is_settled(const std::string& path, const git::Id& blob);
  // Of the runs that took the file, the newest whose result is here did not take it as deleted.
  bool has_left_outputs(const std::string& path);
  // Whether the run had the tip's settings, and those of the file's side files that the action watches.
  bool fits(const ledger::Run& run, const std::string& path) const;

 private:
  // What has become of a run's result at the tip.
  struct Standing {
    bool is_behind = false;
    bool has_output_here = false;
    std::set<int> replaced_by;
  };
  // How a commit holds all the outputs of a run.
  struct Holding {
    std::set<int> later_runs;  // They have replaced some since.
    Owners::Paths exceptions;  // Files with an output that the run left as it was, and that differs.
  };

  bool is_ours(const ledger::Run& run) const;
  bool any(const std::string& path, const git::Id& blob, const std::function<bool(const ledger::Run&)>& test) const;
  // Whether `commit` has the output, or what later runs of the action made of it. Adds those to `later_runs`.
  bool trace_back(const git::Id& commit, const ledger::Output& output, std::set<int>& later_runs) const;
  Owners::Paths files_with_other_outputs(const git::Id& commit, const ledger::Run& run);
  // Outputs that were since replaced by runs for other files than `path` count as held.
  bool holds_outputs(const git::Id& commit, const ledger::Run& run, const std::string& path);
  const Standing& standing_of(const ledger::Run& run);
  // Whether work of `other` has reached the tip that `run` did not build on.
  bool has_overruled(const ledger::Run& other, const ledger::Run& run);
  // The run's result is behind the tip, and no run for other content at `path` has overruled it.
  bool is_last_word(const ledger::Run& run, const std::string& path, const git::Id& blob);

  const View& view_;
  const actions::Action& action_;
  std::string former_file_;  // The same, before a change between .yml and .yaml.
  std::string settings_;
  git::Id tip_;
  Owners& owners_;
  std::map<std::pair<git::Id, int>, std::optional<Holding>> holdings_;
  std::map<int, Standing> standings_;
};

}  // namespace runner::scheduling
