#pragma once

#include <string>
#include <string_view>

namespace runner::os {

// Without credentials in URLs and without the owner's home path, for text that others will read.
std::string masked(std::string_view text);

}  // namespace runner::os
