#include "runner/os/user_folders.hpp"

#include <fmt/core.h>

#include "runner/os/error.hpp"
#include "runner/os/variable.hpp"

namespace runner::os {
namespace {

namespace fs = std::filesystem;

// The XDG specification has a relative path ignored.
fs::path user_folder(const char* name, const char* below_home) {
  if (const fs::path chosen = variable(name); chosen.is_absolute()) return chosen / "runner";
  if (const fs::path home = variable("HOME"); home.is_absolute()) return home / below_home / "runner";
  throw Error("cannot tell where your home folder is", fmt::format("Set HOME or {} to an absolute path.", name));
}

}  // namespace

fs::path home_folder() {
  const fs::path home = variable("HOME");
  return home.is_absolute() ? (home / "").lexically_normal().parent_path() : fs::path();
}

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
