#pragma once

#include <string>
#include <vector>

#include "actions/action.hpp"
#include "runner/workspace/workspace.hpp"

namespace runner::workspace {

struct Verdict {
  std::vector<Difference> outputs;  // In path order.
  std::vector<std::string> faults;  // One line each. With any, the run fails and nothing is to be saved.
};

// Applies `needs.write` to what the steps did.
Verdict judge(const Survey& survey, const actions::Action& action);

}  // namespace runner::workspace
