#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "actions/action.hpp"
#include "runner/git/hub_settings.hpp"
#include "runner/git/objects.hpp"
#include "runner/ledger/records.hpp"
#include "runner/machine/run_folder.hpp"

namespace runner::machine {

struct Surroundings {
  std::filesystem::path repository;           // Holds the run's commit, and takes its outputs.
  std::vector<std::filesystem::path> hidden;  // From the steps.
  bool share_network = false;
  git::HubSettings hub;  // For Git LFS.
  git::Id ledger;        // Tells which files in Git LFS a built-in step will need.
  bool uploads = true;   // Off where the outputs will not be saved.
  actions::Variables secrets;
};

struct Result {
  // Succeeded, failed, or superseded when it was stopped or the hub went away.
  // Its files name their side files and whether they failed.
  ledger::Run run;
  std::vector<git::Edit> outputs;  // Their blobs are stored, and the hub has their LFS objects.
  std::string message;             // For the save.
};

// Takes a claimed run from its commit to its outputs, on any thread. Whatever goes wrong is a failed result.
Result execute(ledger::Run run, const actions::Action& action, const RunFolder& folder,
               const Surroundings& surroundings, const std::stop_token& stop);

// Makes the result one that saves nothing.
void fail(Result& result, const std::string& reason);

}  // namespace runner::machine
