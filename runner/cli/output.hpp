// How commands word things, and how runs read on a terminal and to a program.
#pragma once
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runner/error.hpp"
#include "runner/ledger/records.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

// What the commands for a person's own folder print.
// How runs read on a terminal, and to a program.

namespace runner::cli {

// "runner sync my-game", to paste into a shell. `in` is the project as the person named it, if they did.
std::string command_line(std::string_view command, const std::filesystem::path& in);

// "warning: WHAT", and the cure on a line of its own.
std::string warning_of(const Error& finding);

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

// One line, for standard output, on what has just happened to it.
std::string news_of(const ledger::Run& run);
std::string beginning_of(const ledger::Run& run);

std::string table_of(std::span<const ledger::Run> runs);

// An array of the records of schemas/run.schema.json.
std::string json_of(std::span<const ledger::Run> runs);

}  // namespace runner::cli
