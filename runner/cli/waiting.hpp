#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "runner/project/project.hpp"

namespace runner::cli {

// How a push moved the hub's branch. The two are equal where it had nothing to send.
struct Pushed {
  std::string branch;
  std::optional<std::string> from;
  std::string to;
};

enum class Waited { nothing_to_do, all_succeeded, not_all_succeeded, interrupted };

// Prints the news and logs of the runs that a push set off, until each has ended or nothing can move it on.
// `in` is the project as the person named it.
Waited wait_for_runs(const project::Project& project, const Pushed& pushed, const std::filesystem::path& in);

}  // namespace runner::cli
