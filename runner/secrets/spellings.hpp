#pragma once

#include <set>
#include <string>

namespace runner::secrets {

// The ways in which programs commonly print a value: as it is, line by line, and in base64, URLs and JSON.
std::set<std::string> spellings_of(const std::string& value);

}  // namespace runner::secrets
