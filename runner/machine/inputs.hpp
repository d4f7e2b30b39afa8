#pragma once

#include "runner/hub/lfs.hpp"
#include "runner/ledger/ledger.hpp"
#include "runner/worker/protocol.hpp"
#include "runner/workspace/workspace.hpp"

namespace runner::machine {

using actions::ProjectPath;

// Puts the files of a run's commit into its workspace: all that a script may read, or those that a built-in step asks
// for.
class Inputs {
 public:
  // `note` gets lines for the log.
  Inputs(git::Repository& repository, hub::Lfs& lfs, const ledger::Ledger& ledger, git::Id commit,
         const actions::Action& action, workspace::Workspace& workspace, std::function<void(std::string_view)> note);

  // Throws Error if a file cannot be downloaded.
  void give_all();
  // Passes over what the action may not read. A file that cannot be downloaded fails when it is asked for.
  void give(const std::vector<ProjectPath>& paths);
  worker::Reply answer(const worker::Query& query);

 private:
  bool is_readable(const ProjectPath& path, const git::Entry& entry);
  void add(const std::vector<ProjectPath>& paths);
  void download();

  git::Repository& repository_;
  hub::Lfs& lfs_;
  const ledger::Ledger& ledger_;
  git::Id commit_;
  git::Files files_;
  const actions::Action& action_;
  workspace::Workspace& workspace_;
  std::function<void(std::string_view)> note_;
  std::set<ProjectPath> links_;
  hub::Lfs::Files promised_;                        // To be downloaded together.
  std::map<ProjectPath, std::string> unavailable_;  // Each with why.
  std::uint64_t bytes_ = 0;                         // Added since the last answer.
};

// The answer for a file that the project has, and `needs.read` leaves out.
worker::Reply outside_read(const ProjectPath& path);

}  // namespace runner::machine
