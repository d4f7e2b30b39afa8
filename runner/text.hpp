// Making text safe to show or to share, and other small work on strings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace runner {

// One line that cannot steer a terminal: line ends become blanks, and other control characters escapes.
std::string printable(std::string_view text);
// A file name for one line of a message: as it is, or quoted and escaped where it holds more than plain text.
std::string shown(std::string_view name);
// Quoted, where need be, for a command that a message suggests.
std::string shell_word(std::string_view word);
// Without credentials in URLs and without the owner's home path, for text that others will read.
std::string masked(std::string_view text);
// "1 file", "2 files".
std::string counted(std::size_t count, std::string_view noun);

// With `to` for each `from`, which is not empty.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
std::string first_line(std::string_view text);
// These two know only ASCII letters.
std::string lower_case(std::string_view text);
bool same_but_for_case(std::string_view one, std::string_view other);

// The same in every release and on every machine, so it can name stored files.
std::uint64_t stable_hash(std::string_view bytes);
// Sixteen hexadecimal digits that nobody can guess.
std::string random_token();
// Whether it has only such digits, and so is safe as the name of a file.
bool is_token(std::string_view text);

}  // namespace runner
