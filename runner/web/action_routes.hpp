#pragma once

#include "runner/project/project.hpp"
#include "runner/web/server.hpp"

namespace runner::web {

// The working folder's action files, with their mistakes. `project` outlives the server.
void add_action_routes(Server& server, const project::Project& project);

}  // namespace runner::web
