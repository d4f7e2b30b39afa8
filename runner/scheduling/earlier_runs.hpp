#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "actions/action.hpp"
#include "runner/scheduling/view.hpp"

namespace runner::scheduling {

// Tells whether a run of one action, on any branch, has already done a file's work for one tip.
// It goes by content, so it sees through a rebase, a squash or a cherry-pick.
class EarlierRuns {
 public:
  EarlierRuns(const View& view, const actions::Action& action, git::Id tip);

  // A run took this content, and the tip has all of its outputs.
  bool outputs_are_here(const std::string& path, const git::Id& blob);
  // The same, and `before` lacked some: the file came together with what was made of it.
  bool outputs_came_along(const std::string& path, const git::Id& blob, const git::Id& before);
  // The outputs are here, or the run's result is behind the tip.
  bool is_settled(const std::string& path, const git::Id& blob);

 private:
  bool is_ours(const ledger::Run& run) const;
  bool any(const std::string& path, const git::Id& blob, const std::function<bool(const ledger::Run&)>& test) const;
  // Whether `commit` has the output, or what later runs of the action made of it. Adds those to `later_runs`.
  bool trace_back(const git::Id& commit, const ledger::Output& output, std::set<int>& later_runs) const;
  // Outputs that were since replaced by runs for other files than `path` count as held.
  bool holds_outputs(const git::Id& commit, const ledger::Run& run, const std::string& path);

  const View& view_;
  std::string action_file_;
  std::string former_file_;  // The same, before a change between .yml and .yaml.
  std::string settings_;
  git::Id tip_;
  std::map<std::pair<git::Id, int>, std::optional<std::set<int>>> later_runs_;
  std::map<int, bool> is_behind_;
};

}  // namespace runner::scheduling
