#include "runner/os/user_folders.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include "runner/os/error.hpp"

namespace runner::os {
namespace {

namespace fs = std::filesystem;

fs::path path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

// The XDG specification has a relative path ignored.
fs::path user_folder(const char* variable, const char* below_home) {
  if (const fs::path chosen = path_in(variable); chosen.is_absolute()) return chosen / "runner";
  if (const fs::path home = path_in("HOME"); home.is_absolute()) return home / below_home / "runner";
  throw Error("cannot tell where your home folder is", fmt::format("Set HOME or {} to an absolute path.", variable));
}

}  // namespace

fs::path config_folder() {
  return user_folder("XDG_CONFIG_HOME", ".config");
}

fs::path data_folder() {
  return user_folder("XDG_DATA_HOME", ".local/share");
}

fs::path state_folder() {
  return user_folder("XDG_STATE_HOME", ".local/state");
}

fs::path cache_folder() {
  return user_folder("XDG_CACHE_HOME", ".cache");
}

}  // namespace runner::os
