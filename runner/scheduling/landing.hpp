#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actions/action.hpp"
#include "runner/scheduling/view.hpp"

namespace runner::scheduling {

// What becomes of a finished run's outputs, now that its branch may have moved.
struct Landing {
  std::optional<std::string> overtaken;  // Why the result is out of date, if it is.
  std::vector<git::Edit> edits;          // To go on top of the tip.
  std::vector<ledger::Output> outputs;   // For the record: the same, and those that the tip has already.
  std::vector<std::string> notes;        // For the log: each output that gave way to a person's file.
};

// The run's branch must exist.
Landing plan_landing(const View& view, const ledger::Run& run, const actions::Action& action,
                     const std::vector<git::Edit>& outputs);

}  // namespace runner::scheduling
