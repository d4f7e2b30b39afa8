#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace runner::os {

// Both throw Error, naming the file and the cause.
std::string read_file(const std::filesystem::path& path);
// Replaces the file by a rename, so that nobody sees half of it. Creates its folder.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Removes a folder, also where a step took its permissions away. Follows no link and never throws.
void remove_tree(const std::filesystem::path& path) noexcept;

}  // namespace runner::os
