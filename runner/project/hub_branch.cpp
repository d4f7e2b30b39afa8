#include "runner/project/hub_branch.hpp"

#include <functional>
#include <sstream>

#include <fmt/core.h>

#include "runner/git/command.hpp"
#include "runner/git/tips.hpp"
#include "runner/os/error.hpp"
#include "runner/project/checkout.hpp"
#include "runner/project/lfs_files.hpp"
#include "runner/project/queries.hpp"

namespace runner::project {
namespace {

std::vector<Tree> merge_bases(const Project& project, const Workbench& workbench, const std::string& head,
                              const std::string& tip) {
  std::istringstream commits(project.ask_git({"merge-base", "--all", head, tip}).value_or(""));
  std::vector<Tree> bases;
  for (std::string commit; commits >> commit;) bases.push_back(workbench.read_tree(commit));
  return bases;
}

std::string commit_tree(const Project& project, const std::string& tree, const std::vector<std::string>& parents,
                        const std::string& message) {
  std::vector<std::string> arguments{"commit-tree", tree};
  for (const std::string& parent : parents) arguments.insert(arguments.end(), {"-p", parent});
  if (project.ask_git({"config", "--type=bool", "commit.gpgSign"}) == "true") arguments.emplace_back("--gpg-sign");
  return project.git(with_identity(project, project.config(), arguments), message + "\n");
}

std::string messages_of(const Project& project, const std::string& range) {
  return project.git({"log", "--reverse", "--no-show-signature", "--format=%B", range, "--"});
}

void list_differences(const Move& move, Arrival& arrival) {
  for (const auto& [path, version] : move.to) {
    (move.from.contains(path) ? arrival.changed : arrival.added).push_back(path);
  }
  for (const auto& [path, version] : move.from) {
    if (!move.to.contains(path)) arrival.deleted.push_back(path);
  }
}

}  // namespace

HubBranch::HubBranch(const Project& project) : project_(project), name_(settled_branch(project)) {
  const Config config = project.config();
  remote_ = project.remote(config);
  project.hub_url(config);
}

void HubBranch::follow(const Project& project, const std::string& remote, const std::string& branch) {
  if (project.ask_git({"config", fmt::format("branch.{}.merge", branch)})) return;
  project.git({"config", fmt::format("branch.{}.remote", branch), remote});
  project.git({"config", fmt::format("branch.{}.merge", branch), "refs/heads/" + branch});
}

std::optional<std::string> HubBranch::fetch() {
  const os::Finished fetched = project_.try_git({"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--",
                                                 remote_, fmt::format("+{}:{}", ref(), tracking_ref())});
  if (fetched.ok()) return commit_of(project_, tracking_ref());
  if (fetched.errors.contains("couldn't find remote ref")) return adopt_default_branch() ? fetch() : std::nullopt;
  throw Error(fmt::format("cannot read the hub: {}", git::words_of(fetched)),
              "Check your connection and your access to it. `runner link DIR URL` sets another hub.");
}

std::optional<std::string> HubBranch::tip_to_push_onto(const std::string& head) const {
  auto seen = commit_of(project_, tracking_ref());
  const bool is_ahead = seen && seen != head && is_ancestor(project_, *seen, head) && !last_dropped_save(head, *seen);
  return is_ahead ? seen : std::nullopt;
}

std::optional<std::string> HubBranch::hubs_default() const {
  constexpr std::string_view prefix = "ref: refs/heads/";
  const std::string listing = project_.git({"ls-remote", "--symref", "--", remote_, "HEAD"});
  if (!listing.starts_with(prefix)) return std::nullopt;
  return listing.substr(prefix.size(), listing.find('\t') - prefix.size());
}

bool HubBranch::adopt_default_branch() {
  if (commit_of(project_, "HEAD")) return false;
  const auto branch = hubs_default();
  if (!branch || branch == name_ || branch == git::ledger_branch || commit_of(project_, "refs/heads/" + *branch))
    return false;
  name_ = *branch;
  project_.git({"symbolic-ref", "HEAD", ref()});
  follow(project_, remote_, name_);
  return true;
}

// The tracking ref's reflog tells which of our saves the hub once had.
std::optional<std::string> HubBranch::last_dropped_save(const std::string& head, const std::string& tip) const {
  auto shared = project_.ask_git({"merge-base", "--fork-point", tracking_ref(), head});
  return shared && !is_ancestor(project_, *shared, tip) ? shared : std::nullopt;
}

std::optional<Arrival> HubBranch::take(const std::string& tip) const {
  const auto head = commit_of(project_, "HEAD");
  if (head == tip) return std::nullopt;
  const auto dropped = head ? last_dropped_save(*head, tip) : std::nullopt;
  // Another hub at the old name looks like a rewind of everything, and following that would empty the folder.
  if (dropped && !project_.ask_git({"merge-base", *dropped, tip})) {
    throw Error(fmt::format("the hub's {} shares no save with what it held before, so nothing was changed", name_),
                fmt::format("If it is a new hub, forget the old one with `git update-ref -d {}` and try again: the two "
                            "are then merged. If its history was replaced on purpose, clone it afresh.",
                            tracking_ref()));
  }
  if (head && !dropped && is_ancestor(project_, tip, *head)) return std::nullopt;

  const Workbench workbench(project_);
  Move move{.branch = name_, .commit = tip};
  Arrival arrival;
  if (head && head != dropped && !is_ancestor(project_, *head, tip)) {
    const auto bases =
        dropped ? std::vector{workbench.read_tree(*dropped)} : merge_bases(project_, workbench, *head, tip);
    MergedTree merged =
        merge_trees(bases, workbench.read_tree(*head), workbench.read_tree(tip),
                    std::bind_front(&Workbench::combine, &workbench), std::bind_front(is_on_disk, std::cref(project_)));
    const std::string tree = workbench.write_tree(merged.tree);
    // After a rewind, our head as a parent would bring the dropped saves back with the next push.
    move.commit = dropped ? commit_tree(project_, tree, {tip}, messages_of(project_, *dropped + ".." + *head))
                          : commit_tree(project_, tree, {*head, tip}, "Merge the hub's saves");
    arrival.conflicts = std::move(merged.conflicts);
  }
  if (dropped) {
    arrival.backup_branch = "before-rewind-" + head->substr(0, 8);
    project_.git({"branch", "--force", arrival.backup_branch, *head});
  }
  std::tie(move.from, move.to) = workbench.read_differences(head, move.commit);
  const auto unsaved = check_out(project_, workbench, move);
  arrival.conflicts.insert(arrival.conflicts.end(), unsaved.begin(), unsaved.end());
  list_differences(move, arrival);
  for (const Conflict& conflict : arrival.conflicts) fill_mine(project_, conflict);
  std::vector<std::string> written = arrival.added;
  written.insert(written.end(), arrival.changed.begin(), arrival.changed.end());
  arrival.pointers = left_as_pointers(project_, written);
  return arrival;
}

std::optional<std::string> HubBranch::push(const std::string& head, const std::optional<std::string>& tip) const {
  // A lease keeps a rewind since the fetch from being undone. It also turns Git's own check off, so that is made here.
  if (tip && !is_ancestor(project_, *tip, head)) return "the branch changed during the push";
  if (auto failure = upload_lfs_objects(project_, remote_, name_)) return failure;
  const os::Finished pushed =
      project_.try_git({"push", "--quiet", fmt::format("--force-with-lease={}:{}", ref(), tip.value_or("")), "--",
                        remote_, fmt::format("{}:{}", head, ref())});
  if (!pushed.ok()) return git::words_of(pushed);
  follow(project_, remote_, name_);
  return std::nullopt;
}

}  // namespace runner::project
