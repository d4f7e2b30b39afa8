#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace runner::os {

// One line that cannot steer a terminal: line ends become blanks, and other control characters escapes.
std::string printable(std::string_view text);

// Quoted, where need be, for a command that a message suggests.
std::string shell_word(std::string_view word);

// With `to` for each `from`, which is not empty.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

// Up to the first line end.
std::string first_line(std::string_view text);

// For ASCII names, such as hosts'.
bool same_but_for_case(std::string_view one, std::string_view other);

// "1 file", "2 files".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace runner::os
