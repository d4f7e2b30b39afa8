#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "tests/support/world.hpp"

namespace test {

inline constexpr const char* pointer_start = "version https://git-lfs";

inline constexpr std::string_view lfs_mesh_action = R"(on:
  push:
    paths: ["**/*.obj", "!**/*.lod*.obj"]
    kinds: [added, changed, deleted]
needs: {read: ["**"], write: ["**/*.lod*.obj"]}
steps:
  - uses: lod-chain
)";

inline void use_lfs(const Folder& project, Words patterns = {}) {
  project.git({"lfs", "install"});
  patterns.insert(patterns.begin(), {"lfs", "track"});
  project.git(patterns);
}

// An OBJ of 2,048 triangles, which differs with `height`.
inline std::string hill(int height) {
  constexpr int side = 33;
  std::string text;
  for (int i = 0; i < side * side; ++i) {
    const int x = i % side - side / 2;
    const int z = i / side - side / 2;
    text += fmt::format("v {} {} {}\n", x, -0.01 * height * (x * x + z * z), z);
  }
  for (int i = 1; i < side * (side - 1); ++i) {
    if (i % side != 0) text += fmt::format("f {} {} {} {}\n", i, i + side, i + side + 1, i + 1);
  }
  return text;
}

}  // namespace test
