#pragma once

#include <chrono>
#include <expected>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace runner::os {

std::expected<std::string, std::errc> try_read_file(const std::filesystem::path& path);

// Both throw Error, naming the file and the cause.
std::string read_file(const std::filesystem::path& path);
// Replaces the file by a rename, so that nobody sees half of it. Creates its folder.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// For folders that others change meanwhile: what is missing or cannot be listed has no entries, and no age.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);
bool is_older_than(const std::filesystem::path& path, std::chrono::seconds age);
void touch(const std::filesystem::path& path);

// Whether `path` below `root` is a regular file, with no link on the way to it.
bool is_plain_file(const std::filesystem::path& root, const std::filesystem::path& path);

// Removes a folder, also where a step took its permissions away. Follows no link and never throws.
void remove_tree(const std::filesystem::path& path) noexcept;

}  // namespace runner::os
