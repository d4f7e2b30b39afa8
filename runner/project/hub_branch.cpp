#include "runner/project/hub_branch.hpp"

#include <functional>
#include <sstream>

#include <fmt/core.h>

#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/git/push_note.hpp"
#include "runner/git/repository.hpp"
#include "runner/project/action_files.hpp"
#include "runner/project/lfs_files.hpp"
#include "runner/project/project.hpp"
#include "runner/project/tree_merge.hpp"

namespace runner::project {
namespace {

std::vector<Tree> merge_bases(const Project& project, const MergeArea& area, const std::string& head,
                              const std::string& tip) {
  std::istringstream commits(project.ask_git({"merge-base", "--all", head, tip}).value_or(""));
  std::vector<Tree> bases;
  for (std::string commit; commits >> commit;) bases.push_back(area.read_tree(commit));
  return bases;
}

// Takes what gives way out of `mine`, before the merge, and returns its paths.
std::set<ProjectPath> let_generated_files_give_way(const MergeArea& area, std::span<const Tree> bases, Tree& mine,
                                                   const Tree& hubs) {
  const Tree none;
  const Tree& base = bases.empty() ? none : bases.front();
  std::set<ProjectPath> changed_here = differing_paths(base, mine);
  const std::set<ProjectPath> unlike_hubs = differing_paths(mine, hubs);
  std::erase_if(changed_here, [&](const ProjectPath& path) { return !unlike_hubs.contains(path); });
  auto paths = giving_way(changed_here, differing_paths(base, hubs), [&](const ProjectPath& path) {
    return mine.contains(path) ? std::optional(area.read_file(path, mine.at(path))) : std::nullopt;
  });
  for (const ProjectPath& path : changed_here) {
    const bool is_new_on_both = !base.contains(path) && hubs.contains(path);
    if (is_new_on_both && is_as_init_wrote(path, [&] { return area.read_file(path, mine.at(path)); }))
      paths.insert(path);
  }
  for (const ProjectPath& path : paths) {
    mine.erase(path);
    if (hubs.contains(path)) mine.emplace(path, hubs.at(path));
  }
  return paths;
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

}  // namespace

HubBranch::HubBranch(const SyncLock& lock) : lock_(lock), project_(lock.project()), name_(settled_branch(project_)) {
  const Config config = project_.config();
  remote_ = project_.remote(config);
  const std::size_t push_urls = urls_of(config, remote_, "pushurl").size();
  uses_lease_ = (push_urls > 0 ? push_urls : urls_of(config, remote_, "url").size()) == 1;
  hub_folder_ = git::git_folder_at(project_.hub_url(config));
  if (hub_folder_ && has_lfs_filter(config)) open_hub_to_lfs(project_, *hub_folder_);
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
  refuse_other_hash(project_, fetched);
  throw Error(fmt::format("cannot read the hub: {}", git::words_of(fetched)),
              "Check your connection and your access to it. `runner link DIR URL` sets another hub.");
}

std::optional<std::string> HubBranch::tip_to_push_onto(const std::string& head) const {
  if (!uses_lease_) return std::nullopt;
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
  follow(project_, remote_, name_);
  project_.git({"symbolic-ref", "HEAD", ref()});
  return true;
}

// The tracking ref's reflog tells which of our saves the hub once had.
std::optional<std::string> HubBranch::last_dropped_save(const std::string& head, const std::string& tip) const {
  auto shared = project_.ask_git({"merge-base", "--fork-point", tracking_ref(), head});
  return shared && !is_ancestor(project_, *shared, tip) ? shared : std::nullopt;
}

std::optional<SyncResult> HubBranch::take(const std::string& tip) const {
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

  const MergeArea area(lock_);
  Move move{.branch = name_, .from = head, .to = tip, .reflog_message = "sync: Fast-forward"};
  if (head && head != dropped && !is_ancestor(project_, *head, tip)) {
    const auto bases = dropped ? std::vector{area.read_tree(*dropped)} : merge_bases(project_, area, *head, tip);
    Tree mine = area.read_tree(*head);
    const Tree hubs = area.read_tree(tip);
    move.gave_way = let_generated_files_give_way(area, bases, mine, hubs);
    MergedTree merged = merge_trees(bases, mine, hubs, std::bind_front(&MergeArea::combine, &area),
                                    std::bind_front(is_on_disk, std::cref(project_)));
    const std::string tree = area.write_tree(merged.tree);
    // After a rewind, our head as a parent would bring the dropped saves back with the next push.
    move.to = dropped ? commit_tree(project_, tree, {tip}, messages_of(project_, *dropped + ".." + *head))
                      : commit_tree(project_, tree, {*head, tip}, "Merge the hub's saves");
    // The reflog tells a machine which saves its clone made.
    move.reflog_message = "commit (sync): Merge the hub's saves";
    move.conflicts = std::move(merged.conflicts);
  }
  if (dropped) {
    move.backup_branch = "before-rewind-" + head->substr(0, 8);
    project_.git({"branch", "--force", move.backup_branch, *head});
  }
  return check_out(lock_, area, std::move(move));
}

std::optional<std::string> HubBranch::push(const std::string& head, const std::optional<std::string>& tip) const {
  // A lease keeps a rewind since the fetch from being undone. It also turns Git's own check off, so that is made here.
  if (tip && !is_ancestor(project_, *tip, head)) return "the branch changed during the push";
  if (auto failure = upload_lfs_objects(project_, remote_, name_)) return failure;
  follow(project_, remote_, name_);
  const std::string lease =
      uses_lease_ ? fmt::format("--force-with-lease={}:{}", ref(), tip.value_or("")) : "--no-force";
  os::Command command = git::git_command({"push", "--quiet", lease, "--", remote_, fmt::format("{}:{}", head, ref())});
  command.folder = project_.root();
  std::optional<git::PushNote> note;
  if (hub_folder_) {
    git::clear_dead_pushes(*hub_folder_);
    command.descriptors =
        note.emplace(*hub_folder_, std::vector<git::RefMove>{{ref(), tip.value_or(""), head}}).descriptors();
  }
  const os::Finished pushed = os::run(command);
  if (note) note->close(pushed.ok() || pushed.errors.contains("rejected] "));
  if (pushed.ok()) return std::nullopt;
  refuse_other_hash(project_, pushed);
  return git::words_of(pushed);
}

}  // namespace runner::project
