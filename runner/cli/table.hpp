#pragma once

#include <string>
#include <vector>

namespace runner::cli {

// Rows of equally many cells, the headings first.
using Table = std::vector<std::vector<std::string>>;

// Each row on one line, whatever its cells hold.
std::string aligned(Table table);

}  // namespace runner::cli
