#include "runner/cli/table.hpp"

#include <algorithm>

#include <utf8proc.h>

#include "actions/text.hpp"
#include "runner/os/text.hpp"

namespace runner::cli {
namespace {

// In terminal columns: two for a wide character, none for a combining one.
std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char32_t point : actions::decode(text)) width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(point));
  return width;
}

}  // namespace

std::string aligned(Table table) {
  for (Cell& heading : table.front()) heading.tone = os::Tone::strong;
  std::vector<std::size_t> widths(table.front().size() - 1);
  for (auto& row : table) {
    for (Cell& cell : row) cell.text = actions::one_line(os::printable(cell.text));
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i].text));
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += painted(row[i].tone, row[i].text);
      text += i < widths.size() ? std::string(widths[i] - width_of(row[i].text) + 2, ' ') : "\n";
    }
  }
  return text;
}

}  // namespace runner::cli
