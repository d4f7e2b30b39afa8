// `start` and `machines`.
#include <atomic>
#include <cstdio>
#include <future>
#include <list>
#include <set>

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/machine/machine.hpp"
#include "runner/machine/presence.hpp"
#include "runner/os/os.hpp"
#include "runner/sandbox/sandbox.hpp"
#include "runner/text.hpp"

namespace runner::cli {
namespace {

// Prints the news of every project, above a line that names the runs under way.
class Printer {
 public:
  bool has_news() const { return has_news_; }

  machine::Listener listener(const std::string& prefix) {
    return {.run_moved = [this, prefix](const ledger::Run& run) { tell(prefix, run); },
            .trouble =
                [this, prefix](const Error& trouble) {
                  const auto hidden = status_.hide();
                  os::print_line(
                      masked(fmt::format("{}{} {}\n{} This machine keeps trying.", prefix,
                                         painted(os::Tone::bad, "error:", stderr), trouble.what(), trouble.cure())),
                      stderr);
                }};
  }

 private:
  void tell(const std::string& prefix, const ledger::Run& run) {
    const std::scoped_lock lock(mutex_);
    has_news_ = true;
    const std::string name = fmt::format("{}run {}: {}", prefix, run.number, run.action);
    if (run.status == ledger::Status::running) {
      under_way_.insert(name);
    } else {
      under_way_.erase(name);
    }
    status_.set(fmt::format("{}", fmt::join(under_way_, ", ")));
    const auto hidden = status_.hide();
    os::print_line(prefix + news_of(run));
  }

  std::mutex mutex_;
  std::atomic<bool> has_news_ = false;
  std::set<std::string> under_way_;
  os::StatusLine status_;
};

std::string json_of(const std::vector<machine::ListedMachine>& machines) {
  auto list = nlohmann::ordered_json::array();
  for (const auto& [record, is_on, runs] : machines) {
    list.push_back({{"name", record.name},
                    {"on", is_on},
                    {"only", record.only},
                    {"jobs", record.jobs},
                    {"runs", runs},
                    {"seen", record.seen}});
  }
  return list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

int start(const StartOptions& options) {
  std::stop_source stop;
  const std::stop_callback on_signal(os::stop_on_signals(), [&] { stop.request_stop(); });
  auto sandbox_trial = std::async(std::launch::async, sandbox::require_sandbox);
  std::list<machine::Client> clients;
  for (const std::filesystem::path& folder : options.projects)
    clients.emplace_back(project::Project::around(folder), options.name);
  sandbox_trial.get();

  machine::Slots slots(options.jobs);
  const machine::Options shared{.policy = {.only = options.only, .trusts_all = options.trust == "all"},
                                .jobs = options.jobs,
                                .slots = &slots,
                                .once = options.once,
                                .share_network = options.share_network,
                                .limits = options.limits,
                                .lease = std::chrono::seconds(options.lease)};
  std::list<os::FolderLock> announcements;
  if (shared.policy.trusts_all) {
    for (const machine::Client& client : clients) {
      announcements.emplace_back(machine::trusting_all_folder(client), os::FolderLock::Sharing::shared);
    }
  }
  Printer printer;
  std::vector<std::future<int>> failures;
  for (machine::Client& client : clients) {
    const std::filesystem::path& root = client.project().root();
    if (!options.once) {
      os::print_line(
          printable(fmt::format("{} is switched on for {}. In another terminal, `runner save` and `runner "
                                "push --wait` set off its actions; Ctrl-C switches it off.",
                                client.identity().name, root.string())));
    }
    const std::string prefix = clients.size() > 1 ? printable(root.filename().string()) + ": " : "";
    failures.push_back(std::async(std::launch::async, [&, prefix] {
      try {
        return machine::serve(client, shared, printer.listener(prefix), stop.get_token());
      } catch (...) {
        // Or the error would show only once the other projects are switched off.
        if (!options.once) stop.request_stop();
        throw;
      }
    }));
  }
  int failed = 0;
  for (std::future<int>& count : failures) failed += count.get();
  if (options.once && !printer.has_news()) os::print_line("Nothing is waiting for this machine.");
  return options.once && failed > 0 ? 1 : 0;
}

int machines(const MachinesOptions& options) {
  machine::Client client(project::Project::around(options.in));
  client.refresh();
  const auto listed = machine::list_machines(client);
  if (options.json) {
    fmt::print("{}", json_of(listed));
    return 0;
  }
  Table table{{"MACHINE", "STATE", "TAKES", "JOBS", "LAST HEARD", "RUNS"}};
  for (const auto& [record, is_on, runs] : listed) {
    table.push_back({record.name, is_on ? Cell("on", os::Tone::good) : Cell("silent", os::Tone::warning),
                     record.only.empty() ? "all" : fmt::format("{}", fmt::join(record.only, ",")),
                     std::to_string(record.jobs),
                     fmt::format("{:%F %R}", fmt::localtime(std::clamp<std::time_t>(record.seen, 0, 1L << 36))),
                     runs.empty() ? "-" : fmt::format("{}", fmt::join(runs, ", "))});
  }
  if (listed.empty() && client.is_switched_on()) {
    fmt::print("This machine is switched on. The hub lists it once a save has been pushed: `{}`.\n",
               command_line("push", options.in));
  } else if (listed.empty()) {
    fmt::print("No machine is switched on. `{}` switches this one on.\n", command_line("start", options.in));
  } else {
    fmt::print("{}", aligned(table));
  }
  return 0;
}

}  // namespace runner::cli
