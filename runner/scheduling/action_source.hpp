#pragma once

#include <string>
#include <vector>

#include "actions/parse.hpp"
#include "runner/git/repository.hpp"

namespace runner::scheduling {

// From the project's root.
std::string path_of_action(std::string_view file);

// Whether a walk of the project must enter `folder` to reach the action files.
bool leads_to_actions(std::string_view folder);

// The action files of a commit, broken ones too, in order of file name.
std::vector<actions::ParsedAction> actions_at(const git::Repository& repository, const git::Id& commit);

// Absent where the commit lacks the file, or has it broken.
std::optional<actions::Action> action_at(const git::Repository& repository, const git::Id& commit,
                                         const std::string& file);

// Whether the action's own file differs in meaning between two commits, or a script or other helper beside it.
bool action_differs(const git::Repository& repository, const git::Id& from, const git::Id& to, const std::string& file);

// The files of a commit that match the action's `paths`.
std::vector<git::Change> watched_files(const git::Repository& repository, const git::Id& commit,
                                       const actions::Action& action);

}  // namespace runner::scheduling
