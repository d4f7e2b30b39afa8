#pragma once

// What the ledger stores. docs/ledger.md describes the format.

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "actions/action.hpp"
#include "runner/git/repository.hpp"

namespace runner::ledger {

using actions::ProjectPath;

inline constexpr int format_version = 2;

enum class Status { queued, running, succeeded, failed, cancelled, superseded };
std::string_view name_of(Status status);

// A file that set an action off.
struct DueFile {
  ProjectPath path;
  actions::Kind kind = actions::Kind::added;
  git::Id cause;      // The save that set it off: a clone that made or pushed it is its maker.
  std::string maker;  // The id of a machine that is its maker without such evidence.
  int failed_in = 0;  // The run that left it unsaved. It rests until that run's files or action change.
  int share = 0;      // Under `split`, the run that it waits for, from 1.
  git::Id blob;       // In a run's record: what the run took. None for a deleted file.
  std::vector<ProjectPath> side_files;  // In a run's record: what a built-in step asked for beside it.
  bool is_asked = false;                // By a person, so it is made anew though it may be up to date.
  bool operator==(const DueFile&) const = default;
};

struct Output {
  ProjectPath path;
  git::Id before;
  git::Id after;  // None for a deletion.
};

struct FileVersion {
  ProjectPath path;
  git::Id blob;  // None for a file that is absent.

  bool operator==(const FileVersion&) const = default;
};

// What the built-in steps made of one file. `settings`, `source` and `inputs` are its key: a commit that has them all
// should have `outputs`.
struct Result {
  std::string settings;
  git::Id source;  // None for a deleted file.
  std::vector<FileVersion> inputs;
  std::vector<FileVersion> outputs;
  std::vector<ProjectPath> kept;     // Other files that are named like outputs, and that the steps left.
  std::vector<ProjectPath> refused;  // Outputs that `needs.write` kept out.
  std::string action_file;
  int run = 0;
  bool is_reusable = false;  // No script had a hand in it, and the two below are known.
  std::string warning;
  std::map<std::string, double> scores;

  bool has_output(const FileVersion& version) const { return std::ranges::count(outputs, version) > 0; }
};

struct Lease {
  std::string nonce;  // Makes each claim unique, since Git accepts a push of what a ref already holds.
  int renewals = 0;
  int seconds = 0;
  bool operator==(const Lease&) const = default;
};

struct Run {
  int number = 0;  // 0 until it is in the ledger.
  Status status = Status::queued;
  std::string action;
  std::string action_file;
  std::string branch;
  git::Id commit;
  std::string machine;
  Lease lease;
  std::int64_t started = 0;  // Unix seconds, by its machine's clock.
  double seconds = 0;
  std::size_t count = 0;
  git::Id save;
  std::string message;            // The save's.
  std::string reason;             // Why it failed, waits or ended early; or what needs attention though it succeeded.
  std::vector<DueFile> files;     // In path order.
  std::vector<Output> outputs;    // Likewise.
  std::vector<Output> rewritten;  // What a script wrote just as it was.

  // The rest is not stored with it.
  enum class Wait { other, turn, ci_job };
  Wait wait = Wait::other;                // What a queued run's `reason` is about.
  std::map<ProjectPath, Result> results;  // They go into their files' histories.
  std::vector<DueFile> postponed;         // The time ran out before their turn, so they wait again.

  bool is_open() const { return status == Status::queued || status == Status::running; }
  bool has_warning() const { return status == Status::succeeded && !reason.empty(); }
  // Null unless the run took, or wrote, that path.
  const DueFile* file(const ProjectPath& path) const { return find(files, path); }
  const Output* output(const ProjectPath& path) const { return find(outputs, path); }

 private:
  template <typename Item>
  static const Item* find(const std::vector<Item>& items, const ProjectPath& path) {
    const auto found = std::ranges::lower_bound(items, path, {}, &Item::path);
    return found != items.end() && found->path == path ? &*found : nullptr;
  }
};

// How far one action has come on one branch.
struct Progress {
  git::Id handled;                // Each change up to this commit was taken by a run, or is waiting.
  std::vector<DueFile> waiting;   // In path order.
  bool owes_older_files = false;  // Files older than the action become due when the branch next moves.
  git::Id broken;                 // The version of the action file whose mistakes were reported.
};

// By the action file's name.
using BranchProgress = std::map<std::string, Progress>;

struct BlobOfRun {
  std::string blob;  // A deletion is "-" and the blob that went.
  int run = 0;
};

// What runs did with one path, on any branch, oldest first.
struct FileHistory {
  std::vector<BlobOfRun> taken;
  std::vector<BlobOfRun> written;
  std::vector<Result> results;
  // The files with a result that has it as an output, or as an input. Inputs are listed under their lower case.
  std::vector<ProjectPath> side_file_of;
};

// Why a machine does not take a run that it could otherwise have.
struct Decline {
  std::string branch;
  std::string action_file;
  std::string reason;
  bool operator==(const Decline&) const = default;
};

// A machine that is switched on, or ended without saying so.
struct MachineRecord {
  std::string name;
  std::vector<std::string> only;
  int jobs = 0;
  std::int64_t seen = 0;  // Unix seconds, by its own clock.
  std::vector<Decline> declined;
};

struct Summary {
  int version = format_version;
  int last_run = 0;
  std::vector<int> open_runs;
  int pruned = 0;           // Runs up to this number are no longer listed,
  std::vector<int> spared;  // but for these, in order.
  int commits = 0;          // Since the ledger's history was last cut.
  // The branches as they stood when the ledger began.
  std::map<std::string, git::Id> first_tips;
  std::map<std::string, MachineRecord> machines;  // By id, a blank, and name.
};

}  // namespace runner::ledger
