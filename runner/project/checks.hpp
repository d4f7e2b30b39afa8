// What Git would silently leave out of a save, or hide from a run.
#pragma once

#include <span>
#include <vector>

#include "actions/parse.hpp"
#include "runner/error.hpp"
#include "runner/project/project.hpp"

namespace runner::project {

// What a save would silently leave out, or could never push: a list for each kind of harm, whose findings name the file
// and the cure. Without `allow_large`, a file that Git hosts refuse for its size is one.
std::vector<std::vector<Error>> find_harm_in_save(const Project& project, const Config& config, bool allow_large);

// Of a symbolic link, a submodule or a repository inside the project, Git saves only a pointer, so no run sees the
// files behind it. Names each one that hides files from an action's patterns, or the actions themselves, with its cure.
std::vector<Error> find_links_in_reach(const Project& project, std::span<const actions::ParsedAction> parsed);

}  // namespace runner::project
