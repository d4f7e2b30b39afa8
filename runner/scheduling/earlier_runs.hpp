#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "actions/action.hpp"
#include "runner/scheduling/holdings.hpp"

namespace runner::scheduling {

// Tells whether a run of one action, on any branch, has already done a file's work for one tip.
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
  // A run that took the file as deleted had `output` before it, and left it there.
  bool has_disowned(const std::string& path, const std::string& output) const;
  // Whether the run had the tip's settings, and those of the file's side files that the action watches.
  bool fits(const ledger::Run& run, const std::string& path) const;

 private:
  // What has become of a run's result at the tip.
  struct Standing {
    bool is_behind = false;
    bool has_output_here = false;
    std::set<int> replaced_by;
  };

  bool is_ours(const ledger::Run& run) const;
  bool any(const std::string& path, const git::Id& blob, const std::function<bool(const ledger::Run&)>& test) const;
  const Standing& standing_of(const ledger::Run& run);
  // Whether work of `other` has reached the tip that `run` did not build on.
  bool has_overruled(const ledger::Run& other, const ledger::Run& run);
  // By a run for other content at `path`.
  bool is_overruled(const ledger::Run& run, const std::string& path, const git::Id& blob);
  // For a run without outputs.
  bool has_levels_of(const ledger::Run& run, const std::string& path) const;
  bool has_outputs_of(const ledger::Run& run, const std::string& path, const git::Id& blob);

  const View& view_;
  const actions::Action& action_;
  std::string former_file_;  // The action's, before a change between .yml and .yaml.
  std::string settings_;
  git::Id tip_;
  Holdings holdings_;
  std::map<int, Standing> standings_;
};

}  // namespace runner::scheduling
