#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "runner/git/tips.hpp"

namespace runner::git {

// Reads the output of `git ls-remote --symref`.
Tips tips_in_listing(const std::string& listing);

// The same from the files of a Git folder, which spares three processes. Absent where Git might say otherwise: for
// another user's folder, settings that hide refs or change their format, and a ref that is not a plain id.
std::optional<Tips> tips_on_disk(const std::filesystem::path& folder);

}  // namespace runner::git
