#include <algorithm>
#include <cstdio>
#include <set>

#include <fmt/ranges.h>

#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/machine/eligibility.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"
#include "runner/trust/trust.hpp"

namespace runner::cli {
namespace {

using trust::Approval;

int list_approvals(const machine::Client& client) {
  Table rows{{"VERSION", "BRANCH", "SAVE"}};
  for (const Approval& approval : trust::load_approvals(client.identity().id)) {
    rows.push_back({approval.version, approval.branch, approval.commit.substr(0, 7)});
  }
  fmt::print("{}",
             rows.size() > 1 ? aligned(std::move(rows)) : "No approvals. `runner trust` shows what waits for one.\n");
  return 0;
}

int withdraw(const machine::Client& client, const std::string& name) {
  std::size_t count = 0;
  trust::edit_approvals(client.identity().id, [&](std::vector<Approval>& approvals) {
    count = std::erase_if(approvals, [&](const Approval& one) { return one.version == name || one.branch == name; });
    if (count > 0) return;
    throw Error(fmt::format("no approval has the version or branch {}", shown(name)),
                "`runner trust --list` lists them.");
  });
  fmt::print("Withdrew {}. A run that has begun goes on: `runner runs cancel N` stops it.\n",
             counted(count, "approval"));
  return 0;
}

// One for each version that keeps a run from this machine.
std::vector<std::string> waiting_branches(machine::Client& client) {
  std::set<std::string> versions;
  std::vector<std::string> branches;
  for (const std::string& branch : machine::branches_awaiting_approval(client)) {
    const trust::Scripts scripts(client.hub().repository(), client.hub().tips().of(branch));
    if (versions.insert(scripts.version).second) branches.push_back(branch);
  }
  return branches;
}

bool is_confirmed() {
  const std::string answer = os::ask("Approve them? [y/N] ");
  return same_but_for_case(answer, "y") || same_but_for_case(answer, "yes");
}

void show_changes(machine::Client& client, const std::string& branch, const trust::Scripts& scripts) {
  const git::Tips& tips = client.hub().tips();
  const git::Repository& repository = client.hub().repository();
  const git::Id commit = tips.of(branch), default_tip = tips.of(tips.default_branch);
  const std::string name = shown(branch), default_name = shown(tips.default_branch);
  const std::string changes = trust::review_of(repository, {repository, default_tip}, scripts);
  if (trust::is_merely_behind(repository, commit, default_tip)) {
    fmt::print("{}.\n\nChanged on {} by:\n{}\nTo approve the older scripts instead is to undo that for {}:\n\n{}\n",
               machine::advice_to_merge(client, branch), default_name,
               trust::saves_between(repository, commit, default_tip), name, changes);
    return;
  }
  const std::string heading =
      default_tip.empty() ? fmt::format("The hub has no default branch, so these are all the scripts on {}", name)
                          : fmt::format("The scripts on {} differ from those on {}", name, default_name);
  fmt::print("{}:\n\n{}\nSaved by (a save can give any name):\n{}\n", heading, changes,
             trust::saves_between(repository, default_tip, commit));
}

// The hub is not asked again, so what is approved is what was shown. Returns whether the scripts may run now.
bool review(machine::Client& client, const std::string& branch, const TrustOptions& options) {
  const git::Tips& tips = client.hub().tips();
  const git::Repository& repository = client.hub().repository();
  const git::Id commit = tips.of(branch);
  const std::string name = shown(branch);
  if (commit.empty()) {
    throw Error(fmt::format("the hub has no branch {}", name),
                "`runner runs` names the branch that waits. To name the project, use --in DIR.");
  }
  const trust::Scripts scripts(repository, commit);
  if (scripts.is_ambiguous) {
    throw Error(
        fmt::format("{} has two files of one name in {}, so they cannot be reviewed", name, actions::actions_folder),
        "Git makes no such save by itself. Find out who pushed it, and delete the branch.");
  }
  if (!options.expected.empty() && options.expected != scripts.version) {
    throw Error(fmt::format("the scripts on {} have the version {}, and not {}", name, scripts.version,
                            shown(options.expected)),
                "Review them again, without --expect.");
  }
  if (machine::trusts_scripts_of(client, commit)) {
    fmt::print("This machine already runs the scripts that {} has.\n", name);
    return true;
  }

  show_changes(client, branch, scripts);
  fmt::print("This is version {}, of the save {:.7}. If approved, it runs on this machine, with your network.\n",
             scripts.version, commit);
  if (!options.yes && (!os::is_interactive(stdin) || !os::is_interactive(stdout))) {
    fmt::print("Not approved, as there is no terminal to ask on. `{}` approves just this version.\n",
               machine::trust_command(branch, "--yes --expect " + scripts.version));
    return false;
  }
  if (!options.yes && !is_confirmed()) {
    fmt::print("Not approved.\n");
    return false;
  }
  trust::edit_approvals(client.identity().id, [&](std::vector<Approval>& approvals) {
    approvals.push_back({scripts.version, branch, commit});
  });
  fmt::print("Approved. {}\n", client.is_switched_on() ? "This machine now takes the runs that waited for it."
                                                       : "`runner start` takes the runs that waited for it.");
  return true;
}

}  // namespace

int trust_scripts(const TrustOptions& options) {
  machine::Client client(project::Project::around(options.in));
  if (options.list) return list_approvals(client);
  if (options.withdrawn) return withdraw(client, *options.withdrawn);

  client.refresh();
  const auto branches =
      options.branch.empty() ? client.mending([&] { return waiting_branches(client); }) : std::vector{options.branch};
  if (branches.empty())
    fmt::print("No run waits for this machine's approval. `runner trust BRANCH` reviews any branch.\n");
  if (branches.size() > 1 && options.yes) {
    throw UsageError(
        fmt::format("several branches wait for approval: {}", shown(fmt::to_string(fmt::join(branches, ", ")))),
        "With --yes, name one: runner trust BRANCH --yes");
  }
  int status = 0;
  for (const std::string& branch : branches) status |= review(client, branch, options) ? 0 : 1;
  return status;
}

}  // namespace runner::cli
