#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "actions/parse.hpp"
#include "runner/project/project.hpp"

namespace runner::project {

// The action files of the working folder, broken ones too, in order of file name.
std::vector<actions::ParsedAction> load_actions(const Project& project);

// By name, file name or stem. Throws Error with the choices, or with the mistakes of a broken file.
const actions::Action& find_action(std::span<const actions::ParsedAction> parsed, std::string_view name);

}  // namespace runner::project
