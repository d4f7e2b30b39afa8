// `runner ui` starts this as `runner-ui ROOT PORT`. It is a program of its own, since it needs the libraries of both
// the others, and a web server besides.
#include <cstdio>
#include <map>
#include <string>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/steps/lod_chain/step.hpp"
#include "runner/text.hpp"
#include "runner/web/page_files.hpp"
#include "runner/web/routes.hpp"

namespace runner::web {
namespace {

void add_page(Server& server) {
  const std::map<std::string, std::string> types{
      {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};
  for (const PageFile& file : page_files()) {
    const auto type = types.find(std::filesystem::path(file.name).extension());
    if (type == types.end()) continue;
    server.get(
        file.name == "index.html" ? "" : std::string(file.name),
        [reply = Reply{type->second + "; charset=utf-8", std::string(file.bytes)}](const Request&) { return reply; });
  }
}

void serve(const project::Project& project, int port) {
  const std::stop_token stop = os::stop_on_signals();
  steps::lod_chain::isolate_fbx();
  Server server(port);
  add_page(server);
  server.get("api/project", [&project](const Request&) {
    return json_reply({{"name", project.root().filename().string()}, {"root", project.root().string()}});
  });
  add_action_routes(server, project);
  add_chain_routes(server, project);
  RunRoutes run_routes(server, project, stop);
  fmt::print("Open this address in your browser to see {}. Ctrl-C ends it.\n{}\n",
             printable(project.root().filename().string()), server.address());
  std::fflush(stdout);
  server.serve(stop);
}

}  // namespace
}  // namespace runner::web

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw runner::Error("this program is a part of runner", "Start it with `runner ui`.");
    runner::web::serve(runner::project::Project::around(argv[1]), std::stoi(argv[2]));
    return 0;
  } catch (const std::exception& failure) {
    return runner::os::report(failure);
  }
}
