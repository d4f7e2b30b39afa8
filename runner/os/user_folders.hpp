#pragma once

#include <filesystem>

namespace runner::os {

// Without a final slash; empty where the user has none.
std::filesystem::path home_folder();

// The user's XDG folders, each ending in /runner. They may not exist yet.
std::filesystem::path config_folder();
std::filesystem::path data_folder();
std::filesystem::path state_folder();
std::filesystem::path cache_folder();

}  // namespace runner::os
