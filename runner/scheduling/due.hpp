#pragma once

#include <string>

#include "actions/action.hpp"
#include "runner/scheduling/view.hpp"

namespace runner::scheduling {

// The action's progress brought up to the branch's tip, with every file that is due listed as waiting.
ledger::Progress advance(const View& view, const std::string& branch, const actions::Action& action);

// Whether a file named by the ledger can be given to the action at `tip`. Anyone who can push can write the ledger.
bool can_take(const View& view, const git::Id& tip, const actions::Action& action, const ledger::DueFile& file);

}  // namespace runner::scheduling
