#pragma once

#include <map>
#include <string>
#include <string_view>

#include "runner/ledger/records.hpp"

namespace runner::ledger {

using FileHistories = std::map<std::string, FileHistory>;

// Each record as JSON text. Defined for Summary, Run, BranchProgress and FileHistories.
template <typename Record>
std::string encode(const Record& record);

// Throws Error, naming `file`, for text that is no such record.
template <typename Record>
Record decode(std::string_view text, std::string_view file);

}  // namespace runner::ledger
