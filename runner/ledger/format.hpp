// Which file of the ledger holds what, and how it is written. Only this folder needs it.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "runner/ledger/records.hpp"

// Which file of the ledger holds what.

namespace runner::ledger {

inline constexpr const char* summary_file = "ledger.json";
inline constexpr std::string_view json_ending = ".json";
inline constexpr std::string_view log_ending = ".log";

std::string run_file(int number, std::string_view ending);
// From the path that `run_file` gave. 0 for any other.
int run_of_file(std::string_view path);

std::string branch_file(std::string_view branch);
// From the last part of the path that `branch_file` gave.
std::string branch_of_file(std::string_view name);

std::string history_file(std::string_view path);

using FileHistories = std::map<ProjectPath, FileHistory>;

// Each record as JSON text. Defined for Summary, Run, BranchProgress and FileHistories.
template <typename Record>
std::string encode(const Record& record);

// Throws Error, naming `file`, for text that is no such record.
template <typename Record>
Record decode(std::string_view text, std::string_view file);

}  // namespace runner::ledger
