#pragma once

#include <string>
#include <vector>

#include "runner/os/terminal.hpp"

namespace runner::cli {

struct Cell {
  Cell(std::string words, os::Tone colour = os::Tone::plain) : text(std::move(words)), tone(colour) {}
  Cell(const char* words) : text(words) {}

  std::string text;
  os::Tone tone = os::Tone::plain;
};

// Rows of equally many cells, the headings first.
using Table = std::vector<std::vector<Cell>>;

// For standard output: each row on one line, whatever its cells hold.
std::string aligned(Table table);

}  // namespace runner::cli
