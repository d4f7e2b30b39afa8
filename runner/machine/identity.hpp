#pragma once

#include <filesystem>
#include <string>

namespace runner::machine {

// This computer, as the machine of one clone.
struct Identity {
  std::string id;  // Random, and the same under every name.
  std::string name;
};

// Reads the settings file, creating it if need be. A `name` replaces the stored one, which starts as the host name.
Identity load_identity(const std::filesystem::path& file, const std::string& name);

// Sixteen hexadecimal digits.
std::string random_token();

}  // namespace runner::machine
