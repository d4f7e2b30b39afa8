#include "runner/machine/listing.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "runner/machine/claims.hpp"
#include "runner/machine/presence.hpp"
#include "runner/machine/run_folder.hpp"

namespace runner::machine {
namespace {

std::vector<ledger::Run> queued_runs(Site& site, const ledger::Ledger& ledger) {
  const scheduling::View view = site.view(ledger);
  const scheduling::IsMaker is_maker = site.maker_test();
  const std::vector<ListedMachine> machines = list_machines(site);
  std::vector<ledger::Run> runs;
  for (const auto& [branch, tip] : view.tips.branches) {
    const scheduling::Plan plan(view, branch);
    for (const actions::ParsedAction* broken : plan.unreported()) {
      runs.push_back(failure_of(*broken, plan));
    }
    for (scheduling::QueuedRun& queued : plan.queue(is_maker)) {
      queued.run.reason = what_it_waits_for(site, machines, queued);
      runs.push_back(std::move(queued.run));
    }
  }
  return runs;
}

void bring_up_to_date(Site& site, ledger::Run& running) {
  if (was_abandoned_here(site, running.lease)) {
    running.reason = "runner ended during the run: `runner start` takes its files up again";
  } else {
    running.seconds = static_cast<double>(std::max<std::int64_t>(0, unix_time() - running.started));
  }
}

std::vector<ledger::Run> newest_runs(Site& site, std::size_t limit) {
  const ledger::Ledger ledger = site.ledger();
  std::vector<ledger::Run> runs;
  std::map<int, ledger::Run, std::greater<>> numbered;
  for (ledger::Run& run : queued_runs(site, ledger))
    (run.number == 0 ? runs.emplace_back() : numbered[run.number]) = run;
  for (const ledger::Run& run : ledger.open_runs()) numbered.try_emplace(run.number, run);
  for (int number = ledger.summary().last_run; number > 0 && runs.size() + numbered.size() < limit;
       number = ledger.listed_from(number - 1)) {
    if (const ledger::Run* run = ledger.run(number)) numbered.try_emplace(number, *run);
  }
  for (ledger::Run& run : numbered | std::views::values) {
    if (run.status == ledger::Status::running) bring_up_to_date(site, run);
    runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace

std::vector<ledger::Run> list_runs(Site& site, std::size_t limit) {
  return site.mending([&] { return newest_runs(site, limit); });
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

std::string log_of(Site& site, const ledger::Ledger& ledger, const ledger::Run& run) {
  const auto live = run.status == ledger::Status::running ? local_log(site, run.lease) : std::nullopt;
  return live ? *live : site.mending([&] { return ledger.log(run.number); });
}

}  // namespace runner::machine
