#pragma once

#include <span>
#include <string>

#include "runner/ledger/records.hpp"

// How runs read on a terminal, and to a program.
namespace runner::cli {

// One line, for standard output, on what has just happened to it.
std::string news_of(const ledger::Run& run);
std::string beginning_of(const ledger::Run& run);

std::string table_of(std::span<const ledger::Run> runs);

// An array of the records of schemas/run.schema.json.
std::string json_of(std::span<const ledger::Run> runs);

}  // namespace runner::cli
