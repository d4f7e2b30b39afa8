#pragma once

#include <filesystem>
#include <vector>

namespace runner::confine {

// What steps may reach. Paths are free of links, and a folder comes with all that it holds.
struct Rules {
  std::vector<std::filesystem::path> readable;
  std::vector<std::filesystem::path> writable;
  bool network = false;
};

}  // namespace runner::confine
