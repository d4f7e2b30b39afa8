// The actions of a commit, and the files that they are about.
#pragma once

#include <string>
#include <vector>

#include "actions/parse.hpp"
#include "runner/git/repository.hpp"

namespace runner::git {

// From the project's root.
ProjectPath path_of_action(std::string_view file);

// Whether a walk of the project must enter `folder` to reach the action files.
bool leads_to_actions(std::string_view folder);

// The action files of a commit, broken ones too, in order of file name.
std::vector<actions::ParsedAction> actions_at(const Repository& repository, const Id& commit);

// One of them by itself, not connected to the others. Absent where the commit lacks the file, or has it broken.
std::optional<actions::Action> action_at(const Repository& repository, const Id& commit, const std::string& file);

// Whether the action's own file differs in meaning between two commits, or a script or other helper beside it.
bool action_differs(const Repository& repository, const Id& from, const Id& to, const std::string& file);

// The files of a commit that match the action's `paths`.
std::vector<Change> watched_files(const Repository& repository, const Id& commit, const actions::Action& action);

// Those that its built-in steps may have made of `source`, by their names.
std::set<ProjectPath> files_named_like_outputs(const Files& files, const actions::Action& action,
                                               const ProjectPath& source);

}  // namespace runner::git
