#pragma once

#include <string>
#include <string_view>

namespace runner::os {

// Sixteen hexadecimal digits that nobody can guess.
std::string random_token();

// Whether it has only such digits, and so is safe as the name of a file.
bool is_token(std::string_view text);

}  // namespace runner::os
