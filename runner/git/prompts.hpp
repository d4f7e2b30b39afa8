#pragma once

#include <filesystem>

#include "runner/git/hub_settings.hpp"

namespace runner::git {

// Adds what keeps Git, SSH and their helpers from waiting for a person or on a dead connection.
// May write a script into `folder`.
void forbid_waiting(HubSettings& settings, const std::filesystem::path& folder);

}  // namespace runner::git
