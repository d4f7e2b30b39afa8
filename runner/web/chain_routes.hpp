#pragma once

#include "runner/project/project.hpp"
#include "runner/web/server.hpp"

namespace runner::web {

// What the Chains tab asks for. `project` outlives the server.
void add_chain_routes(Server& server, const project::Project& project);

}  // namespace runner::web
