#pragma once

#include <string>

#include "runner/git/repository.hpp"

namespace runner::git {

// Stores a step's version of a file, with the line ends that the commit's `.gitattributes` asks for. Text that differs
// from the commit's only by CRLF gives the commit's own blob, as it would under `core.autocrlf`; no machine's settings
// are read, so that all of them save the same.
Id store_file(Repository& repository, const Id& commit, const std::string& path, const std::string& bytes);

}  // namespace runner::git
