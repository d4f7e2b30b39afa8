#pragma once

#include <filesystem>
#include <vector>

#include "actions/action.hpp"

namespace runner::sandbox {

// The part of the owner's environment that steps get: PATH, and the locale, proxy and certificate settings.
actions::Variables inherited_environment();

// The files and folders that those certificate settings name.
std::vector<std::filesystem::path> certificate_paths();

}  // namespace runner::sandbox
