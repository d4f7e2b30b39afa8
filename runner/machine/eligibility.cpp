#include "runner/machine/eligibility.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "runner/sandbox/sandbox.hpp"
#include "runner/text.hpp"
#include "runner/trust/trust.hpp"

namespace runner::machine {
namespace {

using enum ledger::Run::Wait;

constexpr const char* waits_for_owner = "waits for approval of its scripts";

// What the listed machines say of a run that is meant for them; nothing if it is meant for none.
std::optional<Wait> word_of_machines(const std::vector<ListedMachine>& machines, const scheduling::QueuedRun& queued) {
  std::optional<Wait> word;
  for (const auto& [record, is_on, runs] : machines) {
    if (!is_on || queued.behind != 0 || !is_meant_for(record.name, record.only, queued.action.runs_on)) continue;
    const auto decline = std::ranges::find_if(record.declined, [&](const ledger::Decline& told) {
      return told.branch == queued.run.branch && told.action_file == queued.action.file;
    });
    if (decline == record.declined.end()) return Wait{"waits for its turn on " + record.name, turn};
    word = {fmt::format("{} says that it {}", record.name, decline->reason)};
  }
  return word;
}

// Clones on one computer share a name, so this goes by the machine's id.
Policy own_policy(Client& client) {
  if (!client.is_switched_on()) return {};
  Policy policy{.trusts_all = os::FolderLock::is_held(trusting_all_folder(client))};
  const ledger::Ledger ledger = client.ledger();
  const auto own = ledger.summary().machines.find(client.identity().key());
  if (own != ledger.summary().machines.end()) policy.only = own->second.only;
  return policy;
}

std::optional<Wait> other_place_or_time(Client& client, const Policy& policy, const scheduling::QueuedRun& queued) {
  const std::string& place = queued.action.runs_on;
  if (queued.behind != 0) return Wait{fmt::format("waits for run {}, which has one of its files", queued.behind), turn};
  if (place == "hosted" && !policy.ci_branch) return Wait{"waits for a CI job: `runner init --ci` sets one up", ci_job};
  if (place == "maker" && !queued.made_here) {
    return Wait{
        fmt::format("waits for its maker, the machine that made or pushed the save, to be switched on with `runner "
                    "start`; if there is none, as after a web upload, take it here with `runner runs add {}`",
                    shell_word(queued.action.file))};
  }
  if (is_for_named_machine(queued.action) && (policy.ci_branch || !same_but_for_case(place, client.identity().name))) {
    return Wait{
        fmt::format("waits for the machine {}: switch it on with `runner start --name {}`", place, shell_word(place))};
  }
  if (!policy.only.empty() && std::ranges::count(policy.only, place) == 0) {
    return Wait{
        fmt::format("waits for another machine, as this one takes only {} runs", fmt::join(policy.only, " and "))};
  }
  return std::nullopt;
}

// Every run is claimed only after this check, with the action and the commit that the branch's tip has then.
std::optional<std::string> lack_of_trust(Client& client, const Policy& policy, const scheduling::QueuedRun& queued) {
  if (policy.ci_branch || policy.trusts_all || !queued.action.has_script()) return std::nullopt;
  try {
    if (trusts_scripts_of(client, queued.run.commit)) return std::nullopt;
  } catch (const git::Damage&) {
    throw;
  } catch (const Error& problem) {
    // The machine goes on with the runs that need no approval.
    return masked(fmt::format("{}, but {}. {}", waits_for_owner, problem.what(), problem.cure()));
  }
  const git::Tips& tips = client.hub().tips();
  const git::Id default_tip = tips.of(tips.default_branch);
  const std::string review = fmt::format("the owner of {} can review them with `{}`", client.identity().name,
                                         trust_command(queued.run.branch));
  if (default_tip.empty()) {
    return fmt::format(
        "{}, as the hub has no default branch: name one there with `git symbolic-ref HEAD refs/heads/BRANCH`, or {}",
        waits_for_owner, review);
  }
  if (trust::is_merely_behind(client.hub().repository(), queued.run.commit, default_tip)) {
    return fmt::format("waits for a merge: {}. To run the older ones, {}", advice_to_merge(client, queued.run.branch),
                       review);
  }
  return fmt::format("{}, which differ from those on {}: {}", waits_for_owner, tips.default_branch, review);
}

}  // namespace

std::filesystem::path trusting_all_folder(const Client& client) {
  return client.cache() / "trusts-all";
}

bool trusts_scripts_of(Client& client, const git::Id& commit) {
  return trust::is_trusted(commit, client.hub().repository(), client.hub().tips(), client.project(),
                           client.identity().id);
}

std::string trust_command(const std::string& branch, const std::string& options) {
  // A branch can be named `--yes`.
  return fmt::format("runner trust {}{}{}{}", options, options.empty() ? "" : " ", branch.starts_with('-') ? "-- " : "",
                     shell_word(branch));
}

bool is_for_named_machine(const actions::Action& action) {
  return std::ranges::count(actions::places_to_run, action.runs_on) == 0;
}

bool is_meant_for(const std::string& name, const std::vector<std::string>& only, const std::string& place) {
  return (place == "team" || same_but_for_case(place, name)) && (only.empty() || std::ranges::count(only, place) > 0);
}

secrets::Supply secrets_for(Client& client, const Policy& policy, const scheduling::QueuedRun& queued) {
  if (policy.ci_branch) return secrets::from_environment(queued.action);
  return secrets::from_grants(client.project(), queued.action, queued.run.branch, client.hub().tips().default_branch);
}

std::optional<Wait> why_not_here(Client& client, const Policy& policy, const scheduling::QueuedRun& queued) {
  if (auto why = other_place_or_time(client, policy, queued)) return why;
  if (auto lack = lack_of_trust(client, policy, queued)) return Wait{*lack};
  if (const auto missing = sandbox::missing_tools(queued.action); !missing.empty()) {
    return Wait{fmt::format("waits for a machine with {}, which this one does not have on its PATH",
                            fmt::join(missing, " and "))};
  }
  if (const auto missing = secrets_for(client, policy, queued).missing) return Wait{"waits for " + masked(*missing)};
  return std::nullopt;
}

Wait what_it_waits_for(Client& client, const std::vector<ListedMachine>& machines,
                       const scheduling::QueuedRun& queued) {
  if (const auto word = word_of_machines(machines, queued)) return *word;
  if (const auto why = why_not_here(client, own_policy(client), queued)) return *why;
  if (client.is_switched_on()) return {"waits for its turn", turn};
  return {queued.action.runs_on == "team" ? "waits for a team machine: switch this one on with `runner start`"
                                          : "waits for this machine: switch it on with `runner start`"};
}

std::vector<std::string> branches_awaiting_approval(Client& client) {
  const ledger::Ledger ledger = client.ledger();
  const scheduling::Snapshot snapshot = client.snapshot(ledger);
  const scheduling::IsMaker is_maker = client.maker_test();
  const auto waits = [&](const scheduling::QueuedRun& queued) {
    return !other_place_or_time(client, {}, queued) && lack_of_trust(client, {}, queued);
  };
  std::vector<std::string> branches;
  for (const auto& [branch, tip] : snapshot.tips.branches) {
    if (std::ranges::any_of(scheduling::Plan(snapshot, branch).queue(is_maker), waits)) branches.push_back(branch);
  }
  return branches;
}

std::string advice_to_merge(Client& client, const std::string& branch) {
  const std::string& default_branch = client.hub().tips().default_branch;
  return fmt::format(
      "{0} changed no script, but those on {1} have changed since. Merging {1} in needs no approval: on {0}, run "
      "`git pull --no-rebase --no-edit {2} {3}` and push",
      shown(branch), shown(default_branch), shell_word(client.hub().settings().remote), shell_word(default_branch));
}

}  // namespace runner::machine
