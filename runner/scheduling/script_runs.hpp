#pragma once

#include "runner/scheduling/history.hpp"

namespace runner::scheduling {

// Tells whether a run of a script, on any branch, has done a file's work for one tip. A script does not say which
// output is which file's, so a file counts as done only where all of a run's outputs are accounted for.
class ScriptRuns {
 public:
  ScriptRuns(const Snapshot& snapshot, const actions::Action& action, git::Id tip)
      : snapshot_(snapshot), action_(action), tip_(std::move(tip)) {}

  bool is_ours(const ledger::Run* run) const;
  // A run took this content, and the tip has its outputs. With `before`, that commit must have lacked some.
  bool has_outputs(const ProjectPath& path, const git::Id& blob, const std::optional<git::Id>& before = {});
  // That, or the last such run behind the tip has its save there too, and only people have changed that since.
  bool is_done(const ProjectPath& path, const git::Id& blob);
  // The tip lacks the file, but has outputs that may have come of it.
  bool has_orphans(const ProjectPath& path);
  // Whether a run took the file as deleted, had all these outputs before it, and left them there.
  bool has_disowned(const ProjectPath& path, const ledger::Run& writer, const std::vector<ProjectPath>& outputs);

 private:
  using Runs = std::set<const ledger::Run*>;

  // How a commit stands to a run's outputs.
  struct Standing {
    bool has_all = true;  // Each is there, or has been replaced by the runs in `later`.
    bool has_any = false;
    Runs later;
  };

  std::vector<const ledger::Run*> takers_of(const ProjectPath& path, const git::Id& blob) const;
  const Standing& standing_of(const ledger::Run& run, const git::Id& commit);
  bool holds(const ledger::Run& run, const git::Id& commit, const ProjectPath& path);

  const Snapshot& snapshot_;
  const actions::Action& action_;
  git::Id tip_;
  std::map<std::pair<int, git::Id>, Standing> standings_;
  std::map<std::pair<int, int>, bool> disowned_;
};

}  // namespace runner::scheduling
