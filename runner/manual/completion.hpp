#pragma once

#include <string>

#include "runner/manual/usage.hpp"

// Scripts that complete commands, options and their values.
namespace runner::manual {

std::string bash_completion(const Usage& program);
std::string zsh_completion(const Usage& program);
std::string fish_completion(const Usage& program);

}  // namespace runner::manual
