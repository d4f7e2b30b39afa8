#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lodchain {

// Both throw std::system_error.
std::string read_bytes(const std::filesystem::path& file);
// The file must not exist yet.
void write_new_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace lodchain
