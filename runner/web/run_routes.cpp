#include <algorithm>
#include <ranges>

#include <nlohmann/json.hpp>

#include "runner/machine/runs.hpp"
#include "runner/os/os.hpp"
#include "runner/web/routes.hpp"

namespace runner::web {
namespace {

using nlohmann::json;

constexpr int paths_in_row = 3;
constexpr int paths_in_details = 200;

json first_paths(const auto& files, int most) {
  json paths = json::array();
  for (const auto& file : files | std::views::take(most)) paths.push_back(file.path.str());
  return {{"count", files.size()}, {"paths", paths}};
}

json json_of(const ledger::Run& run, int most_paths) {
  return {{"number", run.number},
          {"status", name_of(run.status)},
          {"action", run.action},
          {"actionFile", run.action_file},
          {"branch", run.branch},
          {"machine", run.machine},
          {"started", run.started},
          {"seconds", run.seconds},
          {"save", run.save},
          {"message", run.message},
          {"reason", run.reason},
          {"files", first_paths(run.files, most_paths)},
          {"outputs", first_paths(run.outputs, most_paths)}};
}

json json_of(const machine::ListedMachine& machine) {
  return {{"name", machine.record.name},
          {"on", machine.is_on},
          {"only", machine.record.only},
          {"seen", machine.record.seen},
          {"runs", machine.runs}};
}

json json_or_null(const std::optional<Error>& failure) {
  return failure ? web::json_of(*failure) : json();
}

// The number at which the next page begins, or 0. Open runs may be listed out of turn.
int older_than(const ledger::Ledger& ledger, const std::vector<ledger::Run>& runs, int from) {
  int first = ledger.listed_from(from);
  for (const ledger::Run& run : runs) {
    if (run.number == first && first > 0) first = ledger.listed_from(first - 1);
  }
  return first;
}

Reply sync(const project::Project& project) {
  const os::Finished synced =
      os::run({.arguments = {os::runner_program(), "sync"}, .folder = project.root(), .detached = true});
  if (!synced.ok()) throw Error("the folder was not synced", synced.errors);
  return json_reply({{"output", synced.output}});
}

}  // namespace

RunRoutes::RunRoutes(Server& server, const project::Project& project, const std::stop_token& stop)
    : hub_(project, stop), switch_(project) {
  server.get("api/runs", [this](const Request& request) { return overview(request); });
  server.get("api/run", [this](const Request& request) { return details(request); });
  server.post("api/sync", [project](const Request&) { return sync(project); });
  server.post("api/switch", [this](const Request& request) {
    request.number("on") != 0 ? switch_.turn_on() : switch_.turn_off();
    return json_reply({});
  });
  server.post("api/look", [this](const Request&) {
    const std::scoped_lock lock(hub_mutex_);
    hub_.expire();
    return json_reply({});
  });

  const auto offer = [&](const std::string& path, auto change) {
    server.post(path, [this, change](const Request& request) {
      const std::scoped_lock lock(hub_mutex_);
      hub_.client().refresh();
      const ledger::Run run = change(hub_.client(), request);
      hub_.expire();
      return json_reply({{"number", run.number}});
    });
  };
  offer("api/retry",
        [](auto& client, const Request& asked) { return machine::retry_run(client, asked.number("run")); });
  offer("api/cancel",
        [](auto& client, const Request& asked) { return machine::cancel_run(client, asked.number("run")); });
  offer("api/add",
        [](auto& client, const Request& asked) { return machine::add_run(client, asked.text("action"), {}); });
}

const char* RunRoutes::switch_position() {
  const Switch::Position position = switch_.position();
  if (position != Switch::Position::off) return position == Switch::Position::on ? "on" : "stopping";
  return hub_.is_open() && hub_.client().is_switched_on() ? "elsewhere" : "off";
}

// `from` is the number at which the page of runs begins; 0 for the newest.
Reply RunRoutes::overview(const Request& request) {
  const int from = request.number("from");
  const std::scoped_lock lock(hub_mutex_);
  hub_.update();
  json reply{{"hasHub", hub_.has_hub()},
             {"trouble", json_or_null(hub_.trouble())},
             {"switch", {{"position", switch_position()}, {"failure", json_or_null(switch_.failure())}}},
             {"machines", json::array()},
             {"runs", json::array()},
             {"total", 0},
             {"older", 0}};
  if (!hub_.is_open()) return json_reply(reply);

  reply["machine"] = hub_.client().identity().name;
  for (const auto& machine : hub_.machines()) reply["machines"].push_back(json_of(machine));
  // The objects of a hub on this disk are out of reach when it is.
  const int total = hub_.trouble() ? 0 : hub_.client().ledger().summary().last_run;
  const std::vector<ledger::Run> runs = from == 0 || hub_.trouble() ? hub_.newest_runs() : hub_.runs_from(from);
  for (const ledger::Run& run : runs) reply["runs"].push_back(json_of(run, paths_in_row));
  reply["total"] = total;
  if (total > 0) reply["older"] = older_than(hub_.client().ledger(), runs, from == 0 ? total : from);
  return json_reply(reply);
}

// With the log after its first `from` bytes.
Reply RunRoutes::details(const Request& request) {
  const std::scoped_lock lock(hub_mutex_);
  const ledger::Ledger ledger = hub_.client().ledger();
  const ledger::Run run = hub_.run(ledger, request.number("run"));
  std::string log = machine::log_of(hub_.client(), ledger, run);
  // A line that is still being written may end within a character.
  if (run.is_open()) log.resize(log.rfind('\n') + 1);
  const auto from = static_cast<std::size_t>(request.number("from"));
  return json_reply({{"run", json_of(run, paths_in_details)},
                     {"log", log.substr(std::min(from, log.size()))},
                     {"next", std::max(from, log.size())}});
}

}  // namespace runner::web
