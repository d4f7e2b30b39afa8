#pragma once

#include <filesystem>
#include <string>

#include "tests/support/world.hpp"

namespace test {

inline void add_hook(const Folder& git_folder, const std::string& name, const std::string& script) {
  git_folder.write("hooks/" + name, "#!/bin/sh\n" + script + "\n");
  std::filesystem::permissions(git_folder / ("hooks/" + name), std::filesystem::perms::owner_all);
}

}  // namespace test
