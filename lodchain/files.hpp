#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lodchain {

constexpr uintmax_t largest_file = uintmax_t{2} << 30;

inline bool is_lfs_pointer(std::string_view bytes) {
  return bytes.starts_with("version https://git-lfs.github.com/spec/");
}

// Both throw std::system_error.
std::string read_bytes(const std::filesystem::path& file);
// The file must not exist yet.
void write_new_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace lodchain
