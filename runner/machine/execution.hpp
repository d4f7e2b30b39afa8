#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "actions/action.hpp"
#include "runner/git/repository.hpp"
#include "runner/hub/settings.hpp"
#include "runner/ledger/records.hpp"
#include "runner/machine/run_folder.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::machine {

struct RunContext {
  std::filesystem::path repository;           // Holds the run's commit, and takes its outputs.
  std::vector<std::filesystem::path> hidden;  // From the steps.
  bool share_network = false;
  sandbox::Limits limits;
  hub::HubSettings hub;  // For Git LFS.
  git::Id default_tip;   // Of the default branch, whose `.lfsconfig` is trusted.
  git::Id ledger;        // Has the results that can be reused, and tells which files are outputs.
  bool uploads = true;   // Off where the outputs will not be saved.
  actions::Variables secrets;
};

// Trouble of the machine's own, which says nothing about a run's files.
enum class Fault { none, full_disk, damaged_cache };

struct FinishedRun {
  // Succeeded, failed, or superseded when it was stopped, the hub went away, or by a fault.
  // Its files name their side files and whether they failed.
  ledger::Run run;
  std::vector<git::Edit> outputs;  // Also those that were right already. Their blobs and LFS objects are stored.
  std::string message;             // For the save.
  Fault fault = Fault::none;
};

// Takes a claimed run from its commit to its outputs, on any thread. Whatever goes wrong is a failed result.
FinishedRun execute(ledger::Run run, const actions::Action& action, const RunFolder& folder, const RunContext& context,
                    const std::stop_token& stop);

// Makes the result one that saves nothing.
void fail(FinishedRun& result, const std::string& reason);
// Likewise, but its files go to the next run.
void give_up(FinishedRun& result, Fault fault);

}  // namespace runner::machine
