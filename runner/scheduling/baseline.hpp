#pragma once

#include <string>
#include <vector>

#include "runner/scheduling/view.hpp"

namespace runner::scheduling {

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

Baseline baseline_of(const View& view, const std::string& branch, const std::string& action_file);

}  // namespace runner::scheduling
