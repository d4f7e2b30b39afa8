#include <chrono>
#include <cstdio>
#include <limits>
#include <thread>

#include <fmt/core.h>

#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/machine/run_folder.hpp"
#include "runner/machine/runs.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::cli {
namespace {

using namespace std::chrono_literals;

struct FreshClient : machine::Client {
  explicit FreshClient(const std::filesystem::path& folder) : Client(project::Project::around(folder)) {
    const os::StatusLine status("asking the hub");
    refresh();
  }
};

int tell_queued(machine::Client& client, int number) {
  for (const ledger::Run& run : machine::list_runs(client, 0)) {
    if (run.number >= number) fmt::print("Queued run {}. {}\n", run.number, news_of(run));
  }
  return 0;
}

}  // namespace

int runs(const RunsOptions& options) {
  FreshClient client(options.in);
  const auto listed = machine::list_runs(client, options.all ? std::numeric_limits<std::size_t>::max() : options.limit);
  if (options.json) {
    fmt::print("{}", json_of(listed));
  } else if (listed.empty()) {
    fmt::print("No runs yet. Push a file that an action watches, and it will show here.\n");
  } else {
    fmt::print("{}", table_of(listed));
    if (client.ledger().listed_from(listed.back().number - 1) > 0 && !options.all)
      fmt::print("`{}` lists the older runs too.\n", command_line("runs --all", options.in));
    if (os::is_terminal(stdout)) {
      fmt::print("{}\n", painted(os::Tone::faint,
                                 fmt::format("`{}` prints a run's log; `{}` shows runs and chains.",
                                             command_line("runs log N", options.in), command_line("ui", options.in))));
    }
  }
  return 0;
}

int runs_log(const RunsLogOptions& options) {
  FreshClient client(options.in);
  std::size_t printed = 0;
  for (auto looked = std::chrono::steady_clock::now();;) {
    const ledger::Ledger ledger = client.ledger();
    const ledger::Run& run = machine::require_run(ledger, options.number);
    const std::string log = machine::log_of(client, ledger, run);
    if (log.size() > printed) fmt::print("{}", std::string_view(log).substr(std::exchange(printed, log.size())));
    std::fflush(stdout);
    if (!run.is_open()) return 0;
    if (!options.follow) {
      fmt::print(stderr, "Run {} is still {}; --follow waits for the rest.\n", run.number, name_of(run.status));
      return 0;
    }
    std::this_thread::sleep_for(50ms);
    if (std::chrono::steady_clock::now() - looked < (client.hub().settings().folder ? 200ms : 2s)) continue;
    client.refresh();
    looked = std::chrono::steady_clock::now();
  }
}

int runs_retry(const RunNumberOptions& options) {
  FreshClient client(options.in);
  return tell_queued(client, machine::retry_run(client, options.number).number);
}

int runs_cancel(const RunNumberOptions& options) {
  FreshClient client(options.in);
  fmt::print("Cancelled run {}. It will save nothing.\n", machine::cancel_run(client, options.number).number);
  return 0;
}

int runs_forget(const RunNumberOptions& options) {
  FreshClient client(options.in);
  const ledger::Run run = machine::forget_run(client, options.number);
  const auto& folder = client.hub().settings().folder;
  fmt::print("The ledger and its history no longer hold the log of run {}. Out of this command's reach are:\n",
             run.number);
  fmt::print("  the hub's unreferenced objects, until {}\n",
             folder ? fmt::format("you run `git --git-dir {} gc --prune=now` while nobody pushes",
                                  shell_word(folder->string()))
                    : "its host removes them");
  fmt::print(
      "  other machines' copies, until this command is run there; and what CI jobs, terminals and backups keep\n");
  if (!run.save.empty()) fmt::print("  its save {:.7}, with its message\n", run.save);
  fmt::print("If the log held a secret, replace that secret.\n");
  if (!machine::between_runs(client, [&] { client.hub().purge(); })) {
    throw Error("this machine's own copy is still there, since a run is using its mirror of the hub",
                "Repeat the command when that run has ended.");
  }
  fmt::print("This machine's copy is gone.\n");
  return 0;
}

int runs_add(const RunsAddOptions& options) {
  FreshClient client(options.in);
  std::vector<actions::ProjectPath> paths;
  paths.reserve(options.files.size());
  for (const std::string& file : options.files) paths.push_back(client.project().path_of(file));
  return tell_queued(client, machine::add_run(client, options.action, paths).number);
}

}  // namespace runner::cli
