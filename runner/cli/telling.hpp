#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "runner/os/text.hpp"
#include "runner/project/hub_branch.hpp"

// What the commands for a person's own folder print.
namespace runner::cli {

using os::counted;
using os::shell_word;

// "runner sync my-game", to paste into a shell. `in` is the project as the person named it, if they did.
std::string command_line(std::string_view command, const std::filesystem::path& in);

void print_arrival(const project::Arrival& arrival);

}  // namespace runner::cli
