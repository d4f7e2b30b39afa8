#pragma once

#include <string>
#include <vector>

#include "runner/os/process.hpp"

namespace runner::git {

// `git ARGUMENTS`, with literal pathspecs, untranslated messages, and none of the variables by which a calling hook
// would point it at another repository.
os::Command git_command(std::vector<std::string> arguments);

// What a failed Git said, without its hints, which name Git's commands and not ours.
std::string words_of(const os::Finished& finished);

}  // namespace runner::git
