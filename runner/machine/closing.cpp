#include <algorithm>

#include <fmt/core.h>

#include "runner/machine/claims.hpp"
#include "runner/os/os.hpp"
#include "runner/scheduling/plan.hpp"
#include "runner/text.hpp"

namespace runner::machine {
namespace {

using ledger::Status;

std::string line_for_hub(std::string_view text) {
  return masked(printable(text));
}

// Writes an ended run into the ledger, with what it leaves waiting on its branch.
Proposal record(const scheduling::Snapshot& snapshot, ledger::Ledger& ledger, ledger::Run& run, std::string log) {
  if (snapshot.tips.of(run.branch).empty()) {
    run.status = Status::cancelled;
    run.reason = fmt::format("the branch {} was deleted", run.branch);
  } else {
    scheduling::Plan plan(snapshot, run.branch);
    plan.end(run);
    ledger.put_progress(run.branch, plan.progress());
  }
  run.reason = line_for_hub(run.reason);
  if (!log.empty() && !log.ends_with('\n')) log += '\n';
  if (!run.reason.empty() && !log.contains(run.reason)) log += fmt::format("{}: {}\n", name_of(run.status), run.reason);
  ledger.put(run);
  ledger.put_log(run.number, log);
  return {fmt::format("Run {} {}", run.number, name_of(run.status)), run.branch, run.save};
}

// Puts the outputs on top of the tip, where they are still wanted. Returns notes for the log.
std::string make_save(Client& client, const scheduling::Snapshot& snapshot, FinishedRun& result,
                      const actions::Action& action) {
  ledger::Run& run = result.run;
  const git::Id tip = snapshot.tips.of(run.branch);
  if (tip.empty() || run.status == Status::superseded) return {};

  const auto is_lost = [&](const git::Edit& output) {
    return !output.entry.id.empty() && !snapshot.repository.has_object(output.entry.id);
  };
  if (std::ranges::any_of(result.outputs, is_lost)) {
    give_up(result, Fault::damaged_cache);
    return {};
  }

  scheduling::Landing landing = scheduling::plan_landing(snapshot, run, action, result.outputs);
  run.rewritten = std::move(landing.rewritten);
  if (landing.overtaken) {
    run.status = Status::superseded;
    run.reason = *landing.overtaken;
  } else if (landing.edits.empty()) {
    run.outputs = std::move(landing.outputs);
  } else {
    try {
      run.save = client.hub().write_save({.base = tip,
                                          .edits = std::move(landing.edits),
                                          .parents = {tip},
                                          .message = result.message,
                                          .author = client.author(),
                                          .committer = client.hub().settings().user.value_or(client.author())});
      run.message = result.message;
      run.outputs = std::move(landing.outputs);
    } catch (const git::Damage&) {
      throw;
    } catch (const Error& problem) {
      if (os::tells_of_full_disk(problem.what())) throw;
      fail(result, problem.what());
    }
  }
  std::string notes;
  for (const std::string& note : landing.notes) notes += line_for_hub(note) + '\n';
  return notes;
}

}  // namespace

bool still_holds(const ledger::Ledger& ledger, const ledger::Run& claimed) {
  const ledger::Run* run = ledger.run(claimed.number);
  return run != nullptr && run->status == Status::running && run->lease.nonce == claimed.lease.nonce;
}

ledger::Run close_run(Client& client, FinishedRun result, const actions::Action& action, const std::string& log) {
  ledger::Run closed;
  const auto edit = [&](const scheduling::Snapshot& snapshot, ledger::Ledger& ledger) -> std::optional<Proposal> {
    // On a hub without atomic pushes, the last try's save can land after another machine has dropped its record.
    if (snapshot.repository.is_behind(closed.save, snapshot.tips.of(closed.branch))) {
      const ledger::Run* known = ledger.run(closed.number);
      if (known == nullptr || known->lease.nonce != closed.lease.nonce || !known->save.empty()) return std::nullopt;
      // First, so that the plan knows the save for a run's.
      ledger.put(closed);
      return Proposal{record(snapshot, ledger, closed, log).message, closed.branch};
    }
    if (still_holds(ledger, result.run)) {
      FinishedRun attempt = result;
      const std::string notes = make_save(client, snapshot, attempt, action);
      closed = std::move(attempt.run);
      return record(snapshot, ledger, closed, log + notes);
    }
    const ledger::Run* ended = ledger.run(result.run.number);
    if (ended == nullptr || ended->lease.nonce != result.run.lease.nonce) {
      closed = result.run;
      closed.status = Status::superseded;
      closed.reason = "the ledger no longer has this run";
      return std::nullopt;
    }
    closed = *ended;
    if (closed.status != Status::cancelled || closed.seconds > 0) return std::nullopt;
    // Whoever cancelled it had neither its log nor its duration.
    closed.seconds = result.run.seconds;
    ledger.put(closed);
    ledger.put_log(closed.number, fmt::format("{}cancelled: {}\n", log, closed.reason));
    return Proposal{fmt::format("Run {} stopped", closed.number)};
  };

  try {
    client.update(edit);
  } catch (const hub::Refusal& refusal) {
    if (closed.save.empty()) throw;
    // The record went down with the save, so it needs a push of its own.
    fail(result, refusal.what());
    client.update(edit);
  }
  return closed;
}

std::optional<ledger::Run> reclaim_run(Client& client, const ledger::Run& run, const std::string& reason) {
  ledger::Run ended;
  const bool done =
      client.update([&](const scheduling::Snapshot& snapshot, ledger::Ledger& ledger) -> std::optional<Proposal> {
        const ledger::Run* newest = ledger.run(run.number);
        if (newest == nullptr || newest->status != run.status || newest->lease != run.lease) return std::nullopt;
        if (run.status == Status::running) {
          std::erase_if(ledger.machines(), [&](const auto& machine) {
            return machine.second.name == run.machine && run.lease.nonce.starts_with(Identity::id_in(machine.first));
          });
        }
        ended = run;
        ended.status = run.status == Status::queued ? Status::cancelled : Status::superseded;
        ended.reason = reason;
        return record(snapshot, ledger, ended, local_log(client, run.lease).value_or(ledger.log(run.number)));
      });
  return done ? std::optional(ended) : std::nullopt;
}

}  // namespace runner::machine
