#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/git/push_note.hpp"
#include "runner/git/repository.hpp"
#include "runner/hub/mirror.hpp"
#include "runner/hub/settings.hpp"
#include "runner/os/os.hpp"

namespace runner::hub {

// The hub was reached, and will not take this push however often it is made.
class Refusal : public Error {
 public:
  using Error::Error;
};

// Stands in the ledger's place while a hub without atomic pushes takes a save.
struct PendingSave {
  std::string branch;
  git::Id ledger_before;
  git::Id ledger_after;  // The ledger from the moment that the branch has the save.
  git::Id save;
};

struct HubUpdate {
  git::Id ledger;
  std::string branch;   // If named, the push holds only while this branch is where it was last seen.
  git::Id save;         // Where that branch moves; none leaves it.
  bool purges = false;  // The ledger's history must go. Otherwise it stays on a hub that forbids forced pushes.
};

// The project's remote, through a bare repository of our own: the clone's refs and hooks are never involved.
class Hub {
 public:
  Hub(HubSettings settings, const std::filesystem::path& cache);

  git::Repository& repository() { return *repository_; }
  const HubSettings& settings() const { return settings_; }
  // Takes new settings. False, and changes nothing, if they are those of another hub.
  bool adopt(HubSettings settings);
  // As of the last `refresh` or `push`. Every commit named is in `repository()`.
  const git::Tips& tips() const { return tips_; }

  void refresh(const std::stop_token& stop = {});
  // Writes a commit on top of its base, signed where the clone's config says so.
  git::Id write_save(const git::NewCommit& save);
  // Moves both refs or neither. False, with fresh tips, when someone else moved one first. Throws Refusal or Error.
  bool push(const HubUpdate& update);
  // Fetches a commit that is on no branch, if the hub has it and gives it.
  void try_fetch(const git::Id& commit);
  // Removes what killed processes left in `repository()`.
  void sweep() const { mirror_.sweep(); }
  // The answer to Damage: makes `repository()` sound and refreshes, which can cost runs in progress their outputs.
  // False if that was done too recently.
  bool mend(const std::stop_token& stop = {});
  // Whether the last error was the hub's plea for fewer calls. Answers once.
  bool take_rate_limit() { return std::exchange(is_rate_limited_, false); }
  // Drops every object that no ref holds, the outputs of runs in progress included.
  void purge();

 private:
  static constexpr std::chrono::seconds list_limit{30};
  static constexpr std::chrono::seconds transfer_limit{3600};

  using Move = git::RefMove;

  os::Finished git(std::vector<std::string> arguments, std::chrono::seconds time_limit,
                   const std::stop_token& stop = {}) const;
  [[noreturn]] void fail(std::string_view doing, const git::Failure& failure);
  git::Tips list(const std::stop_token& stop);
  bool is_mirrored(const git::Tips& tips) const;
  void read_ledger_head();

  // Each of these that returns false has lost a race, and leaves fresh tips.
  bool push_in_steps(const HubUpdate& update);
  bool move_ledger(const git::Id& commit, const std::optional<Move>& branch, bool purges);
  bool move_ledger_in_place(const git::Id& commit, const std::optional<Move>& branch, bool purges);
  bool move_ledger_to_branch(const git::Id& commit);
  bool move(const std::vector<Move>& moves);
  os::Finished send(const std::vector<std::string>& arguments, const std::vector<Move>& moves) const;
  // Brings the pending save to its branch if that is still possible, and puts the true ledger back.
  void settle(bool is_own);
  [[noreturn]] void give_up(const Move& last, const git::Failure& failure);
  void note_moves(const std::vector<Move>& moves);

  HubSettings settings_;
  Mirror mirror_;
  std::unique_ptr<git::Repository> repository_;
  git::Tips tips_;
  std::optional<PendingSave> pending_;
  int refreshes_ = 0;
  bool is_atomic_ = true;
  bool forbids_force_ = false;
  bool is_rate_limited_ = false;
  std::optional<std::chrono::steady_clock::time_point> save_failing_since_;
};

}  // namespace runner::hub
