#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runner/git/repository.hpp"
#include "runner/ledger/codec.hpp"
#include "runner/ledger/records.hpp"

namespace runner::ledger {

// One version of the ledger, read as far as it is asked, with the changes made to it since.
class Ledger {
 public:
  // No commit gives an empty ledger.
  Ledger(git::Repository& repository, git::Id commit);

  bool is_new() const { return commit_.empty(); }
  const Summary& summary() const { return summary_; }
  void set_first_tips(std::map<std::string, git::Id> tips) { summary_.first_tips = std::move(tips); }
  std::map<std::string, MachineRecord>& machines() { return summary_.machines; }

  // Null when there is no such run.
  const Run* run(int number) const;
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

  const FileHistory& history(const std::string& path) const;
  // The latest run that turned `path` into `after`, or deleted `before` when there is no `after`. Else 0.
  int writer_of(const std::string& path, const git::Id& before, const git::Id& after) const;

  // Stores the changes as a commit, which is yet to be pushed.
  git::Id write(const std::string& message, const git::Person& author);

 private:
  template <typename Record>
  using Files = std::map<std::string, Record>;

  template <typename Record>
  Record& load(Files<Record>& files, const std::string& file) const;
  FileHistory& edit_history(const std::string& path);
  void remember_files(const Run& run);

  git::Repository& repository_;
  git::Id commit_;
  Summary summary_;
  mutable Files<Run> runs_;
  mutable Files<BranchProgress> branches_;
  mutable Files<FileHistories> histories_;
  std::set<std::string> edited_;
  std::map<std::string, git::Id> logs_;
};

}  // namespace runner::ledger
