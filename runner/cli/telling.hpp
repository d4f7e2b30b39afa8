#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "runner/project/hub_branch.hpp"

// What the commands for a person's own folder print.
namespace runner::cli {

// `text`, quoted where a shell needs it.
std::string shell_word(const std::string& text);

// "runner sync my-game", to paste into a shell. `in` is the project as the person named it, if they did.
std::string command_line(std::string_view command, const std::filesystem::path& in);

// "1 file", "2 files".
std::string counted(std::size_t count, std::string_view noun);

void print_arrival(const project::Arrival& arrival);

}  // namespace runner::cli
