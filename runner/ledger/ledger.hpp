#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runner/git/repository.hpp"
#include "runner/ledger/format.hpp"
#include "runner/ledger/records.hpp"

namespace runner::ledger {

// One version of the ledger, read as far as it is asked, with the changes made to it since.
class Ledger {
 public:
  static constexpr int listed_runs = 1000;

  // No commit gives an empty ledger.
  Ledger(git::Repository& repository, git::Id commit);

  bool is_new() const { return commit_.empty(); }
  const Summary& summary() const { return summary_; }
  std::map<std::string, MachineRecord>& machines() { return summary_.machines; }

  // Null when there is no such run. Of a pruned one, there is at most what the histories of files need.
  const Run* run(int number) const;
  bool is_pruned(int number) const;
  // The highest number up to `number` that is not pruned, or 0.
  int listed_from(int number) const;
  std::vector<Run> open_runs() const;
  // Numbers a new run. One that has ended enters the history of its files.
  int put(Run run);

  std::string log(int number) const;
  void put_log(int number, std::string_view text);
  // Replaces an ended run's log and reason with `notice`. The commit then has no parent, so no history keeps them.
  void forget(int number, const std::string& notice);

  std::vector<std::string> branches() const;
  const BranchProgress& progress(const std::string& branch) const;
  // Differs whenever the branch's stored progress does.
  git::Id progress_version(const std::string& branch) const;
  // Empty progress forgets the branch.
  void put_progress(const std::string& branch, BranchProgress progress);

  const FileHistory& history(const ProjectPath& path) const;
  // The latest run that turned `path` into `after`, or deleted `before` when there is no `after`. Else 0.
  int writer_of(const ProjectPath& path, const git::Id& before, const git::Id& after) const;

  // The files whose results name `path`.
  std::set<ProjectPath> users_of(const ProjectPath& path) const;

  // Drops what the branches have outgrown, and what is too old to keep. Call it after the last change.
  void prune(const git::Tips& tips);
  // Stores the changes as a commit, which is yet to be pushed.
  git::Id write(const std::string& message, const git::Person& author);

 private:
  // A commit without a parent is pushed and fetched whole, so the history is cut seldom.
  static constexpr int commits_per_history = 1000;

  template <typename Record>
  using Files = std::map<std::string, Record>;

  template <typename Record>
  Record& load(Files<Record>& files, const std::string& file) const {
    if (const auto found = files.find(file); found != files.end()) return found->second;
    const git::Entry entry = repository_.entry(commit_, file);
    return files[file] = entry.is_file() ? decode<Record>(repository_.blob(entry.id), file) : Record{};
  }
  FileHistories& load_histories(const std::string& file) const;
  // Gives a file of format 1 the results that its runs did not record.
  void add_results(FileHistories& histories) const;
  void note_handled_commits();
  void upgrade();
  FileHistory& edit_history(const ProjectPath& path);
  void remember_files(const Run& run);

  void trim(std::vector<BlobOfRun>& versions, const ProjectPath& path, const git::Tips& tips) const;
  void trim(std::vector<Result>& results, const git::Tips& tips) const;
  std::set<int> unfinished_business(const std::vector<int>& candidates) const;
  std::set<int> runs_in_histories() const;
  void prune_branches(const git::Tips& tips);
  void prune_runs();

  git::Repository& repository_;
  git::Id commit_;
  Summary summary_;
  mutable Files<Run> runs_;
  mutable Files<BranchProgress> branches_;
  mutable Files<FileHistories> histories_;
  std::set<std::string> edited_;
  std::set<std::string> removed_;
  std::set<ProjectPath> grown_;  // Paths whose history has a new version.
  std::map<std::string, git::Id> logs_;
  // For `add_results`: each commit that a branch has handled, with an action that has a built-in step.
  struct Handled {
    git::Id commit;
    actions::Action action;
    std::set<ProjectPath> unfinished;
  };
  std::vector<Handled> handled_;
};

}  // namespace runner::ledger
