// What only shows when a project's actions are taken together.
#pragma once

#include <span>

#include "actions/parse.hpp"

namespace actions {

// Works out whose outputs set off which action. An `outputs-of` that names no action, or closes a cycle, is a mistake.
void connect(std::span<ParsedAction> all);

// Warns of shared names, of outputs that will not set off an action that watches them, and of conflicts.
void warn_of_overlaps(std::span<ParsedAction> all);

// An output that both would make of `source`, with different settings.
std::optional<ProjectPath> contested_output(const Action& one, const Action& other, const ProjectPath& source);

}  // namespace actions
