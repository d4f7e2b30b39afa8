#pragma once

#include <filesystem>

namespace runner::os {

// The user's XDG folders, each ending in /runner. They may not exist yet.
std::filesystem::path config_folder();
std::filesystem::path data_folder();
std::filesystem::path state_folder();
std::filesystem::path cache_folder();

}  // namespace runner::os
