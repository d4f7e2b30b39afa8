// The half of Hub that writes. docs/ledger.md explains the protocol.

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "actions/action.hpp"
#include "runner/hub/hub.hpp"
#include "runner/os/os.hpp"

namespace runner::hub {
namespace {

using namespace std::chrono_literals;
using Kind = git::Failure::Kind;

constexpr const char* push_cure =
    "A machine must be allowed to push to the branch, and to refs/runner/ledger or the branch runner-ledger.";
constexpr int most_tries = 4;
// A host's replicas can list a ref as it was a moment ago.
constexpr int tries_when_stale = 7;
// A proxy may hang up on a large push every time, and give no reason.
constexpr auto patience_with_a_save = 15min;
constexpr int seconds_left_to_owner = 10;

// Ends a push that has sent nothing.
class LacksAtomic : public std::exception {};

constexpr std::string_view subject_start = "Saving to ";

// As a commit whose parents bring the other three to the hub.
git::Id write_pending_save(git::Repository& repository, const PendingSave& pending) {
  const git::Person author = repository.facts(pending.ledger_after).author;
  return repository.write_commit({.base = pending.ledger_before,
                                  .parents = {pending.ledger_before, pending.ledger_after, pending.save},
                                  .message = std::string(subject_start) + pending.branch,
                                  .author = author,
                                  .committer = author});
}

// Absent for an ordinary commit of the ledger.
std::optional<PendingSave> read_pending_save(const git::Repository& repository, const git::Id& commit) {
  if (!repository.has_commit(commit)) return std::nullopt;
  const git::CommitFacts facts = repository.facts(commit);
  if (facts.parents.size() != 3 || !facts.message.starts_with(subject_start)) return std::nullopt;
  return PendingSave{facts.message.substr(subject_start.size(), facts.message.find('\n') - subject_start.size()),
                     facts.parents[0], facts.parents[1], facts.parents[2]};
}

// Whether the save changes only what a run may write. Anyone who can push can make one up, and a machine that carried
// it out would lend them its right to change the actions on a protected branch.
bool could_be_of_a_run(const git::Repository& repository, const PendingSave& pending) {
  const std::vector<git::Id> parents = repository.facts(pending.save).parents;
  return parents.size() == 1 &&
         std::ranges::none_of(repository.changes(parents[0], pending.save, [](std::string_view) { return true; }),
                              actions::is_protected, &git::Change::path);
}

}  // namespace

bool Hub::push(const HubUpdate& update) {
  if (pending_) {
    // A listing reads one ref after another, so only the next is sure to show the branch as new as the ledger.
    refresh();
    if (pending_) settle(false);
    return false;
  }
  const git::Id tip = tips_.of(update.branch);
  if (tip.empty()) return move_ledger(update.ledger, {}, update.purges);
  if (is_atomic_) {
    try {
      // Git sends nothing for a ref that stays, but checks its lease: a listing can catch the hub between two refs.
      const Move branch{git::branch_ref(update.branch), tip, update.save.empty() ? tip : update.save};
      return move_ledger(update.ledger, branch, update.purges);
    } catch (const LacksAtomic&) {
      is_atomic_ = false;
    }
  }
  return push_in_steps(update);
}

bool Hub::push_in_steps(const HubUpdate& update) {
  const git::Tips seen = tips_;
  refresh();
  if (tips_.ledger_head != seen.ledger_head || tips_.of(update.branch) != seen.of(update.branch)) return false;
  if (update.save.empty()) return move_ledger(update.ledger, {}, update.purges);
  const PendingSave pending{update.branch, tips_.ledger, update.ledger, update.save};
  if (!move_ledger(write_pending_save(*repository_, pending), {}, false)) return false;
  settle(true);
  // Another writer may have given the save up and put the old ledger back, just before the save landed after all.
  return tips_.ledger == update.ledger;
}

// Every machine pushes the very same commit, so it does not matter which of them is first.
void Hub::settle(bool is_own) {
  const PendingSave pending = pending_.value_or(PendingSave{});
  const git::Id head = tips_.ledger_head;
  const auto close = [&] {
    if (tips_.ledger_head == head) move_ledger(tips_.ledger, {}, false);
  };
  if (!is_own && !could_be_of_a_run(*repository_, pending)) return close();
  const git::Id parent = repository_->facts(pending.save).parents.at(0);
  try {
    if (tips_.of(pending.branch) == parent) move({{git::branch_ref(pending.branch), parent, pending.save}});
  } catch (const Refusal&) {
    // The machine that made the save may have rights that this one lacks.
    for (int waited = 0; !is_own && tips_.ledger_head == head && waited < seconds_left_to_owner; ++waited) {
      std::this_thread::sleep_for(1s);
      refresh();
    }
    close();
    if (is_own) throw;
    return;
  }
  close();
}

bool Hub::move_ledger(const git::Id& commit, const std::optional<Move>& branch, bool purges) {
  if (tips_.ledger_ref != git::hidden_ledger_ref) return move_ledger_in_place(commit, branch, purges);
  const bool is_new = tips_.ledger_head.empty();
  try {
    if (!move_ledger_in_place(commit, branch, purges)) return false;
  } catch (const Refusal&) {
    const bool saves = branch && branch->to != branch->from;
    if (saves || purges || tips_.branches.empty()) throw;
    return move_ledger_to_branch(commit);
  }
  if (!is_new) return true;
  // A host can take a ref, and then hide it.
  refresh();
  return tips_.ledger_head.empty() ? move_ledger_to_branch(commit) : tips_.ledger_ref == git::hidden_ledger_ref;
}

bool Hub::move_ledger_in_place(const git::Id& commit, const std::optional<Move>& branch, bool purges) {
  const git::Id head = tips_.ledger_head;
  const auto move_to = [&](const git::Id& target) {
    std::vector<Move> moves{{tips_.ledger_ref, head, target}};
    if (branch) moves.push_back(*branch);
    return move(moves);
  };
  const git::CommitFacts facts = repository_->facts(commit);
  if (purges || head.empty() || std::ranges::count(facts.parents, head) > 0) return move_to(commit);

  const auto move_on_top = [&] {
    return move_to(repository_->write_commit({commit, {}, {head}, facts.message, facts.author, facts.author}));
  };
  if (forbids_force_) return move_on_top();
  try {
    return move_to(commit);
  } catch (const Refusal&) {
    forbids_force_ = move_on_top();
    return forbids_force_;
  }
}

bool Hub::move_ledger_to_branch(const git::Id& commit) {
  // Hosts make the first branch that they get their default.
  if (tips_.branches.empty()) throw Refusal("the hub has no branch yet", "Push the project first.");
  if (!move({{git::branch_ref(git::ledger_branch), {}, commit}})) return false;
  // Where this works, a machine that has yet to see the branch can no longer write to the old place.
  git({"push", "--quiet", hub_remote, fmt::format(":{}", git::hidden_ledger_ref)}, list_limit);
  return true;
}

bool Hub::move(const std::vector<Move>& moves) {
  std::vector<std::string> arguments{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", hub_remote};
  if (moves.size() > 1) arguments.insert(arguments.begin() + 1, "--atomic");
  for (const auto& [ref, from, to] : moves) {
    arguments.insert(arguments.begin() + 1, fmt::format("--force-with-lease={}:{}", ref, from));
    arguments.push_back(fmt::format("{}:{}", to, ref));
  }
  const git::Id ledger = tips_.ledger_head;
  const auto has_moved = [&](const Move& move) { return tips_.at(move.ref) != move.from; };

  for (int attempt = 1;; ++attempt) {
    const os::Finished pushed = send(arguments, moves);
    if (pushed.ok()) break;
    const git::Failure failure = git::failure_of(pushed);
    if (failure.kind == Kind::lacks_atomic) throw LacksAtomic();
    if (failure.kind == Kind::rate_limit || failure.kind == Kind::damage) fail("cannot push to the hub", failure);
    refresh();
    if (tips_.at(moves[0].ref) == moves[0].to) return true;
    if (tips_.ledger_head != ledger || std::ranges::any_of(moves, has_moved)) return false;
    if (failure.kind == Kind::full_disk) fail("cannot push to the hub", failure);
    if (attempt >= (failure.kind == Kind::stale ? tries_when_stale : most_tries)) give_up(moves.back(), failure);
    std::this_thread::sleep_for(20ms * attempt * attempt);
  }
  note_moves(moves);
  return true;
}

os::Finished Hub::send(const std::vector<std::string>& arguments, const std::vector<Move>& moves) const {
  if (!settings_.folder) return git(arguments, transfer_limit);
  git::PushNote note(*settings_.folder, moves);
  os::Command command = hub_command(settings_, repository_->folder(), arguments);
  command.time_limit = transfer_limit;
  command.descriptors = note.descriptors();
  os::Finished pushed = os::run(command);
  // Git clears up after a push that it turns down.
  note.close(pushed.ok() || pushed.output.contains("rejected] "));
  return pushed;
}

void Hub::give_up(const Move& last, const git::Failure& failure) {
  const bool saves =
      last.to != last.from && last.ref != git::hidden_ledger_ref && last.ref != git::branch_ref(git::ledger_branch);
  const auto now = std::chrono::steady_clock::now();
  if (saves && !save_failing_since_) save_failing_since_ = now;
  const bool is_lasting = failure.kind == Kind::refusal || (failure.kind == Kind::stale && !saves) ||
                          (saves && now - save_failing_since_.value_or(now) > patience_with_a_save);
  if (!is_lasting) fail("cannot push to the hub", failure);
  save_failing_since_.reset();
  throw Refusal("the hub refused a push: " + failure.words, failure.cure.empty() ? push_cure : failure.cure);
}

void Hub::note_moves(const std::vector<Move>& moves) {
  save_failing_since_.reset();
  for (const Move& move : moves) tips_.set(move.ref, move.to);
  read_ledger_head();
  if (settings_.folder) return;
  const os::FolderLock lock(repository_->folder());
  for (const Move& move : moves) repository_->set_ref(move.ref, move.to);
}

void Hub::read_ledger_head() {
  pending_ = read_pending_save(*repository_, tips_.ledger_head);
  tips_.ledger = tips_.ledger_head;
  if (!pending_) return;
  const bool has_landed = repository_->is_behind(pending_->save, tips_.of(pending_->branch));
  tips_.ledger = has_landed ? pending_->ledger_after : pending_->ledger_before;
}

}  // namespace runner::hub
