#include <algorithm>

#include <nlohmann/json.hpp>

#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/web/routes.hpp"

namespace runner::web {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

json json_of(const actions::Action& action) {
  json kinds = json::array();
  for (const actions::Kind kind : action.kinds) kinds.push_back(name_of(kind));
  json steps = json::array();
  for (const actions::Step& step : action.steps) {
    std::vector<std::string> with = options_of(step.with.values);
    for (const auto& [files, values] : step.with.overrides) {
      with.push_back("--for=" + files.patterns().at(0));
      std::ranges::copy(options_of(values), std::back_inserter(with));
    }
    steps.push_back({{"name", step.name}, {"run", step.run}, {"with", with}, {"each", step.each_changed}});
  }
  return {{"name", action.name},
          {"paths", action.paths.patterns()},
          {"kinds", kinds},
          {"branches", action.branches ? json(action.branches->patterns()) : json()},
          {"runsOn", action.runs_on},
          {"steps", steps},
          {"tools", action.tools},
          {"secrets", action.secrets},
          {"write", action.write.patterns()},
          {"message", action.message}};
}

json json_of(const actions::Diagnostic& diagnostic) {
  return {{"isError", diagnostic.severity == actions::Diagnostic::Severity::error},
          {"line", diagnostic.line},
          {"column", diagnostic.column},
          {"message", diagnostic.message},
          {"cure", diagnostic.cure}};
}

// Empty for a file that was refused unread: a link may lead out of the project.
std::string source_of(const fs::path& file) {
  return fs::is_symlink(file) || fs::file_size(file) > actions::max_action_bytes ? "" : os::read_file(file);
}

Reply list_actions(const project::Project& project) {
  json files = json::array();
  for (const actions::ParsedAction& parsed : project::load_actions(project, true)) {
    json mistakes = json::array();
    for (const actions::Diagnostic& diagnostic : parsed.diagnostics) mistakes.push_back(json_of(diagnostic));
    const fs::path path = fs::path(actions::actions_folder) / parsed.file;
    files.push_back({{"file", parsed.file},
                     {"path", path.string()},
                     {"action", parsed.action ? json_of(*parsed.action) : json()},
                     {"mistakes", mistakes},
                     {"source", mistakes.empty() ? "" : source_of(project.root() / path)}});
  }
  return json_reply(files);
}

}  // namespace

void add_action_routes(Server& server, const project::Project& project) {
  server.get("api/actions", [&project](const Request&) { return list_actions(project); });
}

}  // namespace runner::web
