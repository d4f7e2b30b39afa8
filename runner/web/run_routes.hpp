#pragma once

#include <mutex>
#include <stop_token>

#include "runner/web/hub_view.hpp"
#include "runner/web/server.hpp"
#include "runner/web/switch.hpp"

namespace runner::web {

// The hub's runs and machines, what people ask of them, and this machine's switch.
class RunRoutes {
 public:
  RunRoutes(Server& server, const project::Project& project, const std::stop_token& stop);

 private:
  Reply overview(const Request& request);
  Reply details(const Request& request);
  const char* switch_position();

  std::mutex hub_mutex_;
  HubView hub_;
  Switch switch_;
};

}  // namespace runner::web
