#pragma once

#include <string>
#include <vector>

#include "actions/reader.hpp"

namespace actions {

// A `with:` block as options of `runner lod`, in a canonical order and spelling.
std::vector<std::string> read_settings(Reader& reader, const yaml::Node& node);

}  // namespace actions
