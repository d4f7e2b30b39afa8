#pragma once

#include <string>
#include <string_view>

namespace lodchain {

constexpr size_t checksum_size = 16;

// Hexadecimal digits that tell an untouched level from an edited one. Stays the same when Git converts line ends.
std::string checksum(std::string_view bytes);
// For bytes that are not text, where no line end is converted.
std::string binary_checksum(std::string_view bytes);

}  // namespace lodchain
