#pragma once

#include <filesystem>

namespace runner::os {

// PREFIX/bin/runner
std::filesystem::path runner_program();
// PREFIX/lib/runner, with the second program and the libraries that ship with it.
std::filesystem::path private_folder();

}  // namespace runner::os
