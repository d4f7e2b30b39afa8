#include "runner/cli/table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "runner/os/text.hpp"

namespace runner::cli {
namespace {

// In terminal columns, as fmt pads.
std::size_t width_of(std::string_view text) {
  const std::size_t roomy = 2 * text.size();
  return roomy - (fmt::formatted_size("{:<{}}", text, roomy) - text.size());
}

}  // namespace

std::string aligned(Table table) {
  std::vector<std::size_t> widths(table.front().size() - 1);
  for (auto& row : table) {
    for (std::string& cell : row) cell = os::printable(cell);
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < widths.size(); ++i) text += fmt::format("{:<{}}  ", row[i], widths[i]);
    text += row.back() + '\n';
  }
  return text;
}

}  // namespace runner::cli
