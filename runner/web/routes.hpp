// What the page can ask of its server.
#pragma once

#include <mutex>
#include <stop_token>

#include "runner/project/project.hpp"
#include "runner/web/hub_state.hpp"
#include "runner/web/server.hpp"
#include "runner/web/switch.hpp"

namespace runner::web {

// The working folder's action files, with their mistakes. `project` outlives the server.
void add_action_routes(Server& server, const project::Project& project);

// What the Chains tab asks for. `project` outlives the server.
void add_chain_routes(Server& server, const project::Project& project);

// The hub's runs and machines, what people ask of them, and this machine's switch.
class RunRoutes {
 public:
  RunRoutes(Server& server, const project::Project& project, const std::stop_token& stop);

 private:
  Reply overview(const Request& request);
  Reply details(const Request& request);
  const char* switch_position();

  std::mutex hub_mutex_;
  HubState hub_;
  Switch switch_;
};

}  // namespace runner::web
