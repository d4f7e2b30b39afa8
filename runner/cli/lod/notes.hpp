#pragma once

#include <string>
#include <vector>

namespace runner::cli {

// A mesh's notes, with those that say the same of several textures made into one.
std::vector<std::string> gathered(std::vector<std::string> notes);

}  // namespace runner::cli
