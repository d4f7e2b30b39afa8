#pragma once

#include <string>
#include <string_view>

namespace runner::os {

// Reads a line from standard input, which is a terminal, without showing it. Throws Error when the person gives up,
// or pastes several lines.
std::string ask_unseen(std::string_view prompt);

}  // namespace runner::os
