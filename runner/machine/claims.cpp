#include "runner/machine/claims.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/core.h>
#include <fmt/format.h>

#include "runner/git/actions.hpp"
#include "runner/machine/run_folder.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::machine {
namespace {

using ledger::Status;
namespace fs = std::filesystem;
using std::chrono::seconds;

std::string mistakes_of(const actions::ParsedAction& broken) {
  std::string log;
  for (const actions::Diagnostic& mistake : broken.diagnostics) log += actions::describe(mistake) + '\n';
  return masked(log);
}

std::vector<std::string> branches_in_turn(const scheduling::Snapshot& snapshot) {
  std::vector<std::string> branches;
  for (const std::string& branch : snapshot.tips.branches | std::views::keys) branches.push_back(branch);
  std::ranges::stable_partition(branches,
                                [&](const std::string& branch) { return branch == snapshot.tips.default_branch; });
  return branches;
}

// The first sight of a lease is a file's age, so that it carries from one `start --once` to the next.
seconds time_since_first_sight(const fs::path& mark) {
  if (!fs::exists(mark)) os::write_file(mark, "");
  return std::chrono::floor<seconds>(fs::file_time_type::clock::now() - fs::last_write_time(mark));
}

}  // namespace

std::int64_t unix_time() {
  return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

ledger::Run failure_of(const actions::ParsedAction& broken, const scheduling::Plan& plan) {
  const auto first =
      std::ranges::find(broken.diagnostics, actions::Diagnostic::Severity::error, &actions::Diagnostic::severity);
  return {.status = Status::failed,
          .action = broken.file,
          .action_file = broken.file,
          .branch = plan.branch(),
          .commit = plan.tip(),
          .reason = first_line(masked(actions::describe(*first)))};
}

Claims::Claims(Client& client, Policy policy, std::chrono::seconds lease)
    : client_(client), policy_(std::move(policy)), lease_(lease) {}

Claim Claims::take(scheduling::QueuedRun queued) const {
  actions::Variables secrets = secrets_for(client_, policy_, queued).values;
  Claim claim{std::move(queued.run), std::move(queued.action), std::make_shared<RunFolder>(client_),
              std::move(secrets)};
  claim.run.status = Status::running;
  claim.run.machine = client_.identity().name;
  claim.run.started = unix_time();
  claim.run.lease = {.nonce = claim.folder->nonce(), .seconds = static_cast<int>(lease_.count())};
  // Should the files be due again without a new change, this machine is still their maker.
  if (claim.action.runs_on == "maker" && !policy_.ci_branch) {
    for (ledger::DueFile& file : claim.run.files) file.maker = client_.identity().id;
  }
  return claim;
}

std::optional<Claim> Claims::claim_on(const scheduling::Snapshot& snapshot, ledger::Ledger& ledger,
                                      const std::string& branch, const scheduling::IsMaker& is_maker) {
  const std::string grounds = fmt::format("{} {} {} {} {}", snapshot.tips.of(branch), ledger.progress_version(branch),
                                          snapshot.is_foremost(branch), snapshot.is_dormant(branch), ledger.is_new());
  const auto is_asked_for = [&](int number) {
    const ledger::Run* run = ledger.run(number);
    return run != nullptr && run->status == Status::queued && run->branch == branch;
  };
  if (quiet_[branch] == grounds && std::ranges::none_of(ledger.summary().open_runs, is_asked_for)) return std::nullopt;

  scheduling::Plan plan(snapshot, branch);
  if (const auto broken = plan.unreported(); !broken.empty()) {
    plan.note_reported(broken[0]->file);
    ledger.put_progress(branch, plan.progress());
    ledger::Run run = failure_of(*broken[0], plan);
    run.machine = client_.identity().name;
    run.started = unix_time();
    run.number = ledger.put(run);
    ledger.put_log(run.number, mistakes_of(*broken[0]));
    return Claim{run};
  }

  std::vector<scheduling::QueuedRun> queue = plan.queue(is_maker);
  if (queue.empty()) quiet_[branch] = grounds;
  for (scheduling::QueuedRun& queued : queue) {
    if (const auto why = why_not_here(client_, policy_, queued)) {
      queued.run.reason = why->reason;
      if (queued.behind == 0 && is_meant_for(client_.identity().name, policy_.only, queued.action.runs_on)) {
        declined_.push_back({branch, queued.action.file, why->reason});
      }
      if (queued.behind == 0) left_.push_back(std::move(queued.run));
      continue;
    }
    Claim claim = take(std::move(queued));
    plan.take(claim.run);
    ledger.put_progress(branch, plan.progress());
    claim.run.number = ledger.put(claim.run);
    return claim;
  }
  return std::nullopt;
}

std::optional<Claim> Claims::claim_next() {
  std::optional<Claim> claim;
  client_.update([&](const scheduling::Snapshot& snapshot, ledger::Ledger& ledger) -> std::optional<Proposal> {
    claim.reset();
    left_.clear();
    declined_.clear();
    std::erase_if(quiet_, [&](const auto& branch) { return snapshot.tips.of(branch.first).empty(); });
    const scheduling::IsMaker is_maker = policy_.ci_branch ? [](auto&&...) { return true; } : client_.maker_test();
    for (const std::string& branch : branches_in_turn(snapshot)) {
      if (policy_.ci_branch.value_or(branch) != branch) continue;
      claim = claim_on(snapshot, ledger, branch, is_maker);
      if (!claim) continue;

      return Proposal{fmt::format("Run {} {}", claim->run.number, name_of(claim->run.status)), branch};
    }
    return std::nullopt;
  });
  return claim;
}

Orphans find_orphans(Client& client) {
  const fs::path marks = client.cache() / "leases";
  std::set<fs::path> current_marks;
  Orphans orphans;
  for (const ledger::Run& run : client.ledger().open_runs()) {
    if (run.status == ledger::Status::queued) {
      const auto all = git::actions_at(client.hub().repository(), client.hub().tips().of(run.branch));
      const auto found = std::ranges::find(all, run.action_file, &actions::ParsedAction::file);
      if (found == all.end() || !found->action || !found->action->runs_on_branch(run.branch)) {
        orphans.found.push_back(
            {run, fmt::format("{} is no longer a sound action of {}", run.action_file, run.branch)});
      }
    } else if (was_abandoned_here(client, run.lease)) {
      orphans.found.push_back({run, fmt::format("runner ended on {} during the run", run.machine)});
    } else if (!run.lease.nonce.starts_with(client.identity().id)) {
      const fs::path mark = marks / fmt::format("{:016x}-{}", stable_hash(run.lease.nonce), run.lease.renewals);
      current_marks.insert(mark);
      const seconds left = seconds(run.lease.seconds) - time_since_first_sight(mark);
      if (left <= seconds(0)) {
        orphans.found.push_back(
            {run, fmt::format("{} gave no sign of life for {} seconds", run.machine, run.lease.seconds)});
      } else {
        orphans.next_lapse = std::min(left, orphans.next_lapse.value_or(left));
      }
    }
  }
  for (const fs::path& mark : os::entries_of(marks)) {
    if (!current_marks.contains(mark)) os::remove_tree(mark);
  }
  return orphans;
}

}  // namespace runner::machine
