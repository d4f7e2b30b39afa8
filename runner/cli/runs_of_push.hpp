#pragma once

#include <set>
#include <string>
#include <vector>

#include "runner/cli/waiting.hpp"
#include "runner/machine/site.hpp"

namespace runner::cli {

// Picks out the runs that one push set off, with those to which they hand their files on. After a push that sent
// nothing, these are the open runs of this clone's earlier saves.
class RunsOfPush {
 public:
  RunsOfPush(machine::Site& site, Pushed pushed);

  // As of the site's last look at the hub: oldest first, then those with no number yet.
  std::vector<ledger::Run> list();

 private:
  void note_open_runs_made_here();

  machine::Site& site_;
  Pushed pushed_;
  git::Id base_;  // A run of the push works on this commit or a later one. None: on any.
  std::set<git::Id> causes_;
  std::set<std::string> paths_;
  int first_number_ = 1;
};

}  // namespace runner::cli
