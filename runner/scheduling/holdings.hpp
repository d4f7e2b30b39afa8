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

// Tells whether a commit has what a run made of a file. It goes by content, so it sees through a rebase, a squash or a
// cherry-pick.
class Holdings {
 public:
  using IsOurs = std::function<bool(const ledger::Run&)>;

  Holdings(const View& view, const actions::Action& action, Owners& owners, IsOurs is_ours)
      : view_(view), action_(action), owners_(owners), is_ours_(std::move(is_ours)) {}

  // Of the outputs that the run changed. Those that runs for other files than `path` have since replaced count as held.
  bool holds_changes(const git::Id& commit, const ledger::Run& run, const std::string& path);
  // Of the file's outputs that the run found right already, which its record lacks. This compares whole folders.
  bool holds_the_rest(const git::Id& commit, const ledger::Run& run, const std::string& path);
  // Whether one of the outputs that the run changed is known to be this file's.
  bool has_output_for(const ledger::Run& run, const std::string& path);

 private:
  using Key = std::pair<git::Id, int>;

  // Whether `commit` has the output, or what later runs made of it. Adds those to `later_runs`.
  bool trace_back(const git::Id& commit, const ledger::Output& output, std::set<int>& later_runs) const;
  // Later runs that took files of `run` as deleted.
  std::set<const ledger::Run*> deleters_after(const ledger::Run& run) const;
  // Absent unless `commit` has a trace of every output.
  std::optional<std::set<int>> later_runs_at(const git::Id& commit, const ledger::Run& run) const;

  const View& view_;
  const actions::Action& action_;
  Owners& owners_;
  IsOurs is_ours_;
  std::map<Key, std::optional<std::set<int>>> later_runs_;
  std::map<Key, Owners::Paths> with_other_outputs_;
  std::map<int, Owners::Paths> sole_owners_;
};

}  // namespace runner::scheduling
