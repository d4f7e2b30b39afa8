#pragma once

#include <string>
#include <string_view>

#include "runner/manual/usage.hpp"

namespace runner::manual {

// Of one command, for standard output.
std::string help_page(const Usage& usage);

// Of every command.
std::string markdown_page(const Usage& program);
std::string man_page(const Usage& program, std::string_view version);

}  // namespace runner::manual
