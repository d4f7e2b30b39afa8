#pragma once

#include <cstdio>
#include <exception>
#include <string>
#include <string_view>

namespace runner::os {

// Whether the stream is a terminal that obeys control codes.
bool is_terminal(std::FILE* stream);

enum class Tone { plain, strong, faint, good, busy, warning, bad };

// `text` for that stream: in colour on a terminal, unless NO_COLOR is set.
std::string painted(Tone tone, std::string_view text, std::FILE* stream = stdout);

// Prints and flushes one line, and goes on when nobody reads it any more.
void print_line(const std::string& line, std::FILE* stream = stdout);

// Prints a failure with its cure, and returns the exit status that it calls for.
int report(const std::exception& failure);

}  // namespace runner::os
