#pragma once

#include <set>
#include <string>
#include <string_view>

namespace runner::machine {

// Whatever looks like the name of a side file in a mesh or a material library; nothing for any other file.
// A guess from the bare bytes, since only the sandbox may parse a mesh: it can name too many files, or too few.
std::set<std::string> names_mentioned(const std::string& path, std::string_view bytes);

}  // namespace runner::machine
