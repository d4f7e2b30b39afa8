#pragma once

#include <optional>
#include <string>

namespace runner::sandbox {

// Nothing where bubblewrap works. Otherwise why it does not, and Landlock and seccomp take its place.
// Throws Error, with how to get a sandbox, where neither works.
const std::optional<std::string>& why_not_bubblewrap();

}  // namespace runner::sandbox
