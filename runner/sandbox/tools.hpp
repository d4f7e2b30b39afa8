#pragma once

#include <string_view>

#include "runner/sandbox/view.hpp"

namespace runner::sandbox {

// Adds the program that PATH finds for `name`, with its installation and its interpreter.
void show_tool(View& view, std::string_view name);

}  // namespace runner::sandbox
