#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/machine/client.hpp"
#include "runner/machine/presence.hpp"
#include "runner/secrets/secrets.hpp"

namespace runner::machine {

// Which runs a machine takes.
struct Policy {
  std::vector<std::string> only;  // Values of `runs-on`; empty for any.
  // Set in a CI job, which takes this branch's runs whoever made them, and no others.
  std::optional<std::string> ci_branch;
  bool trusts_all = false;  // It runs anyone's scripts, as a CI job does.
};

// A machine that runs anyone's scripts holds a lock on it, which tells the clone's other commands.
std::filesystem::path trusting_all_folder(const Client& client);
// Whether any other machine may run those of this commit. Throws Error where its approvals cannot be read.
bool trusts_scripts_of(Client& client, const git::Id& commit);
// "runner trust BRANCH", to paste into a shell.
std::string trust_command(const std::string& branch, const std::string& options = {});

bool is_for_named_machine(const actions::Action& action);

// Whether a machine takes runs on `place` whoever made them.
bool is_meant_for(const std::string& name, const std::vector<std::string>& only, const std::string& place);

secrets::Supply secrets_for(Client& client, const Policy& policy, const scheduling::QueuedRun& queued);

// What a queued run waits for, with the cure.
struct Wait {
  std::string reason;
  ledger::Run::Wait kind = ledger::Run::Wait::other;
};
// Why this machine leaves a queued run alone; nothing if it would take it.
std::optional<Wait> why_not_here(Client& client, const Policy& policy, const scheduling::QueuedRun& queued);
// The same for a person who asks: it also goes by what the hub's machines say, and always has an answer.
Wait what_it_waits_for(Client& client, const std::vector<ListedMachine>& machines, const scheduling::QueuedRun& queued);

// Those with a run that is for this machine, but for its scripts.
std::vector<std::string> branches_awaiting_approval(Client& client);
// For a branch that changed no script, while the default branch did: that, and the cure.
std::string advice_to_merge(Client& client, const std::string& branch);

}  // namespace runner::machine
