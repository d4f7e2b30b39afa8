#pragma once

// Which file of the ledger holds what.

#include <string>
#include <string_view>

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

}  // namespace runner::ledger
