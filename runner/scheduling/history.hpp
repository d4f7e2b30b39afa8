// What happened on a branch since an action last looked.
#pragma once

#include <map>
#include <set>

#include "runner/git/actions.hpp"
#include "runner/ledger/ledger.hpp"

namespace runner::scheduling {

using actions::ProjectPath;

// All that a decision rests on. Nothing in this folder starts a process or changes what it is given here.
struct Snapshot {
  const git::Repository& repository;
  const git::Tips& tips;
  const ledger::Ledger& ledger;
  std::string own_branch;  // The one that this machine's clone has checked out.
  mutable std::map<std::tuple<git::Id, int, int>, bool> deletions;  // What `writer_at` has worked out.

  // Whether a new action takes the branch's older files at once, rather than when it next moves.
  bool is_foremost(const std::string& branch) const { return branch == tips.default_branch || branch == own_branch; }
  // Whether the branch is a lesser one that has not moved since before the ledger began.
  bool is_dormant(const std::string& branch) const;

  // The run that made a change which `commit` has. Null for a person's. A deletion has no content to be known by, so it
  // counts as a run's only if that run's work has reached the commit.
  const ledger::Run* writer_at(const git::Id& commit, const git::Change& change) const;
  // Whether such a change is a person's, or an output that the action heeds.
  bool can_set_off(const actions::Action& action, const git::Id& commit, const git::Change& change) const;
};

// What a branch's tip is compared with, to find one action's due files.
struct Baseline {
  enum class Origin {
    own,         // The branch's own progress.
    borrowed,    // That of the branch from which this one parted last.
    new_action,  // The save that brought the action in.
    dormant,     // Where a dormant branch parts from the default one.
  };
  Origin origin = Origin::own;
  git::Id handled;
  git::Id fork;  // The last commit that `handled` and the tip share; none if they are unrelated.
  std::vector<ledger::DueFile> waiting;   // The branch's own.
  std::vector<ledger::DueFile> borrowed;  // What the other branch has yet to save.
  bool owes_older_files = false;
};

Baseline baseline_of(const Snapshot& snapshot, const std::string& branch, const std::string& action_file);

// What was done to one path over a stretch of history, which a comparison of its two ends cannot show.
struct Edits {
  git::Id cause;      // The person's save that led to the file's present content, or else to its last change.
  std::string maker;  // Where that came by way of a run, the maker of the run's files.
  git::Id blob;       // What the change left.
  std::set<actions::Kind> kinds;
  bool on_both_sides = false;  // Of a merge.
};

actions::Kind kind_of(const git::Change& change);
// The changes that can matter to an action: to what it watches and writes, and to what its built-in steps may read.
std::vector<git::Change> changes_for(const Snapshot& snapshot, const actions::Action& action, const git::Id& from,
                                     const git::Id& to);
// Those of them that can set it off, and those of its own file, in the commits behind `tip` but not behind `base`.
std::map<ProjectPath, Edits> edits_between(const Snapshot& snapshot, const actions::Action& action, const git::Id& base,
                                           const git::Id& tip);

}  // namespace runner::scheduling
