#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace runner::machine {

// This computer, as the machine of one clone.
struct Identity {
  std::string id;  // Random, and the same under every name.
  std::string name;

  // Its place among the ledger's machines.
  std::string key() const { return id + ' ' + name; }
  static std::string id_in(const std::string& key) { return key.substr(0, key.find(' ')); }
};

// Reads the settings file, creating it if need be. A `name` replaces the stored one, which starts as the host name.
// A damaged file is restored from `copy`, which is kept up for that, or else begun anew.
Identity load_identity(const std::filesystem::path& file, const std::filesystem::path& copy, const std::string& name);

}  // namespace runner::machine
