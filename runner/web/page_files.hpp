#pragma once

#include <string_view>
#include <vector>

namespace runner::web {

struct PageFile {
  std::string_view name;
  std::string_view bytes;
};

// The files of page/. embed.cmake writes the definition.
std::vector<PageFile> page_files();

}  // namespace runner::web
