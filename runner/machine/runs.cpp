#include "runner/machine/runs.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "runner/git/actions.hpp"
#include "runner/machine/claims.hpp"
#include "runner/machine/presence.hpp"
#include "runner/machine/run_folder.hpp"
#include "runner/project/action_files.hpp"

namespace runner::machine {
namespace {

using ledger::DueFile;

std::vector<ledger::Run> queued_runs(Client& client, const ledger::Ledger& ledger) {
  const scheduling::Snapshot snapshot = client.snapshot(ledger);
  const scheduling::IsMaker is_maker = client.maker_test();
  const std::vector<ListedMachine> machines = list_machines(client);
  std::vector<ledger::Run> runs;
  for (const auto& [branch, tip] : snapshot.tips.branches) {
    const scheduling::Plan plan(snapshot, branch);
    for (const actions::ParsedAction* broken : plan.unreported()) {
      runs.push_back(failure_of(*broken, plan));
    }
    for (scheduling::QueuedRun& queued : plan.queue(is_maker)) {
      const Wait wait = what_it_waits_for(client, machines, queued);
      queued.run.reason = wait.reason;
      queued.run.wait = wait.kind;
      runs.push_back(std::move(queued.run));
    }
  }
  return runs;
}

void bring_up_to_date(Client& client, ledger::Run& running) {
  if (was_abandoned_here(client, running.lease)) {
    running.reason = "runner ended during the run: `runner start` takes its files up again";
  } else {
    running.seconds = static_cast<double>(std::max<std::int64_t>(0, unix_time() - running.started));
  }
}

std::vector<ledger::Run> newest_runs(Client& client, std::size_t limit) {
  const ledger::Ledger ledger = client.ledger();
  std::vector<ledger::Run> runs;
  std::map<int, ledger::Run, std::greater<>> numbered;
  for (ledger::Run& run : queued_runs(client, ledger))
    (run.number == 0 ? runs.emplace_back() : numbered[run.number]) = run;
  for (const ledger::Run& run : ledger.open_runs()) numbered.try_emplace(run.number, run);
  for (int number = ledger.summary().last_run; number > 0 && runs.size() + numbered.size() < limit;
       number = ledger.listed_from(number - 1)) {
    if (const ledger::Run* run = ledger.run(number)) numbered.try_emplace(number, *run);
  }
  for (ledger::Run& run : numbered | std::views::values) {
    if (run.status == ledger::Status::running) bring_up_to_date(client, run);
    runs.push_back(std::move(run));
  }
  return runs;
}

constexpr const char* push_first = "Runs work on what the hub has: `runner save` and `runner push` first.";

const actions::Action& action_on(const scheduling::Plan& plan, const std::string& name) {
  if (plan.tip().empty()) throw Error(fmt::format("the hub has no branch {}", plan.branch()), push_first);
  if (plan.actions().empty()) throw Error(fmt::format("the hub has no actions on {}", plan.branch()), push_first);
  const actions::Action& action = project::find_action(plan.actions(), name);
  if (!action.runs_on_branch(plan.branch())) {
    throw Error(fmt::format("{} does not run on the branch {}", action.name, plan.branch()),
                fmt::format("See `on.push.branches` in {}.", git::path_of_action(action.file)));
  }
  return action;
}

std::vector<DueFile> named_files(const scheduling::Snapshot& snapshot, const scheduling::Plan& plan,
                                 const actions::Action& action, const std::vector<git::ProjectPath>& paths) {
  std::vector<DueFile> files;
  for (const git::ProjectPath& path : paths) {
    const git::Entry entry = snapshot.repository.entry(plan.tip(), path);
    if (entry.mode == git::Mode::folder) {
      throw Error(fmt::format("{} is a folder", path), "Name the files in it, or none to take every matching file.");
    }
    if (!entry.is_file()) {
      throw Error(fmt::format("the hub has no file {} on {}", path, plan.branch()), push_first);
    }
    if (!scheduling::can_take(snapshot, plan.tip(), action, {.path = path})) {
      throw Error(fmt::format("{} is not a file of {}", path, action.name),
                  fmt::format("See `on.push.paths` in {}.", git::path_of_action(action.file)));
    }
    files.push_back({.path = path, .kind = actions::Kind::changed});
  }
  if (!paths.empty()) return files;
  for (const git::Change& file : git::watched_files(snapshot.repository, plan.tip(), action)) {
    if (snapshot.can_set_off(action, plan.tip(), file))
      files.push_back({.path = file.path, .kind = actions::Kind::changed});
  }
  return files;
}

Proposal queue(const Client& client, ledger::Ledger& ledger, scheduling::Plan& plan, const actions::Action& action,
               std::vector<DueFile> files, ledger::Run& queued) {
  for (DueFile& file : files)
    file = {.path = file.path, .kind = file.kind, .maker = client.identity().id, .is_asked = true};
  queued = plan.run_of(action, std::move(files));
  if (queued.files.empty())
    throw Error(fmt::format("the hub has no files on {} for {}", plan.branch(), action.name), push_first);
  plan.take(queued);
  ledger.put_progress(plan.branch(), plan.progress());
  std::vector<std::vector<DueFile>> shares(std::min<std::size_t>(action.split, queued.files.size()));
  for (std::size_t i = 0; i < queued.files.size(); ++i) shares[i % shares.size()].push_back(queued.files[i]);
  queued.number = ledger.summary().last_run + 1;
  for (std::vector<DueFile>& share : shares) ledger.put(plan.run_of(action, std::move(share)));
  return {fmt::format("Run {} queued", queued.number), plan.branch()};
}

}  // namespace

std::vector<ledger::Run> list_runs(Client& client, std::size_t limit) {
  return client.mending([&] { return newest_runs(client, limit); });
}

const ledger::Run& require_run(const ledger::Ledger& ledger, int number) {
  if (ledger.is_pruned(number)) {
    throw Error(fmt::format("run {} was pruned: the ledger keeps the records and logs of the newest {} runs", number,
                            ledger::Ledger::listed_runs),
                "Its save, if it made one, is still in the project's history.");
  }
  const ledger::Run* run = ledger.run(number);
  if (run == nullptr) throw Error(fmt::format("there is no run {}", number), "`runner runs` lists the runs.");
  return *run;
}

std::string log_of(Client& client, const ledger::Ledger& ledger, const ledger::Run& run) {
  const auto live = run.status == ledger::Status::running ? local_log(client, run.lease) : std::nullopt;
  return live ? *live : client.mending([&] { return ledger.log(run.number); });
}

ledger::Run add_run(Client& client, const std::string& action_name, const std::vector<git::ProjectPath>& paths) {
  const std::optional<std::string> branch = client.project().branch();
  if (!branch) throw Error("the project is on no branch", "Switch to one with `git switch`.");
  ledger::Run queued;
  client.update([&](const scheduling::Snapshot& snapshot, ledger::Ledger& ledger) {
    scheduling::Plan plan(snapshot, *branch);
    const actions::Action& action = action_on(plan, action_name);
    return queue(client, ledger, plan, action, named_files(snapshot, plan, action, paths), queued);
  });
  return queued;
}

ledger::Run retry_run(Client& client, int number) {
  ledger::Run queued;
  client.update([&](const scheduling::Snapshot& snapshot, ledger::Ledger& ledger) {
    const ledger::Run old = require_run(ledger, number);
    if (old.is_open())
      throw Error(fmt::format("run {} is still {}", number, name_of(old.status)), "Wait for it, or cancel it.");
    scheduling::Plan plan(snapshot, old.branch);
    return queue(client, ledger, plan, action_on(plan, old.action_file), old.files, queued);
  });
  return queued;
}

ledger::Run cancel_run(Client& client, int number) {
  ledger::Run run;
  client.update([&](const scheduling::Snapshot&, ledger::Ledger& ledger) {
    run = require_run(ledger, number);
    if (!run.is_open()) throw Error(fmt::format("run {} has already ended: {}", number, name_of(run.status)));
    run.status = ledger::Status::cancelled;
    run.reason = fmt::format("cancelled from {}", client.identity().name);
    ledger.put(run);
    return Proposal{fmt::format("Run {} cancelled", number)};
  });
  return run;
}

ledger::Run forget_run(Client& client, int number) {
  ledger::Run forgotten;
  client.update([&](const scheduling::Snapshot&, ledger::Ledger& ledger) {
    forgotten = require_run(ledger, number);
    if (forgotten.is_open()) {
      throw Error(fmt::format("run {} is still {}", number, name_of(forgotten.status)),
                  fmt::format("Wait for it, or end it with `runner runs cancel {}`.", number));
    }
    ledger.forget(number, "purged with `runner runs forget`");
    return Proposal{.message = fmt::format("Run {} forgotten", number), .purges = true};
  });
  return forgotten;
}

}  // namespace runner::machine
