#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace runner::os {

// Whether a program's words hold the system's own for a full disk or a used-up quota.
bool tells_of_full_disk(std::string_view words);

// The bytes that can still be written under `folder`. None where no more files can be made.
std::uintmax_t room_in(const std::filesystem::path& folder);

}  // namespace runner::os
