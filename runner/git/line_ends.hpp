#pragma once

#include <string>

#include "runner/git/repository.hpp"

namespace runner::git {

// Gives a step's version of a file the line ends that the commit's `.gitattributes` asks for. Text that differs
// from the commit's only by CRLF becomes the commit's own, as it would under `core.autocrlf`; no machine's settings
// are read, so that all of them save the same.
void settle_line_ends(const Repository& repository, const Id& commit, const std::string& path, std::string& bytes);

}  // namespace runner::git
