#pragma once

#include <string>
#include <vector>

#include "actions/action.hpp"
#include "runner/secrets/mask.hpp"
#include "runner/workspace/workspace.hpp"

namespace runner::workspace {

struct Verdict {
  std::vector<Difference> outputs;  // In path order.
  std::vector<std::string> faults;  // One line each. With any, the run fails and nothing is to be saved.
};

// Applies `needs.write` to what the steps did.
Verdict judge(const Survey& survey, const actions::Action& action);

// Conceals the secrets in what the survey says. Throws Error for a changed file whose path or content holds one, so
// call it before any is stored.
void keep_secrets_out(Survey& survey, const Workspace& workspace, const secrets::Mask& mask);

}  // namespace runner::workspace
