#pragma once

#include <map>
#include <string>

#include "runner/git/objects.hpp"

namespace runner::git {

// Where the hub's refs stood at one moment.
struct Tips {
  std::map<std::string, Id> branches;
  std::string default_branch;
  Id ledger;

  // None for a branch that does not exist.
  Id of(const std::string& branch) const {
    const auto found = branches.find(branch);
    return found != branches.end() ? found->second : Id{};
  }
};

}  // namespace runner::git
