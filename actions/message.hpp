#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "actions/action.hpp"

namespace actions {

// Reads the `key=value` lines of IFILE_OUTPUT. The last value of a key wins.
Variables parse_outputs(std::string_view text);

// Fills each `{key}` in one pass; a key never set stays as written, as do all after the first 2 MB.
// `{count}` is always `count`. A value never adds a line or a control character to the message.
std::string fill_message(std::string_view message, const Variables& values, std::size_t count);

}  // namespace actions
