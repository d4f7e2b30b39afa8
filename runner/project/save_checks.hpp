#pragma once

#include <vector>

#include "runner/os/error.hpp"
#include "runner/project/project.hpp"

namespace runner::project {

// What a save would silently leave out, or could never push: a list for each kind of harm, whose findings name the file
// and the cure. Without `allow_large`, a file that Git hosts refuse for its size is one.
std::vector<std::vector<Error>> find_harm_in_save(const Project& project, const Config& config, bool allow_large);

}  // namespace runner::project
