// `save`, `push` and `sync`, for people who do not know Git.
#include <algorithm>
#include <cctype>
#include <span>

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "actions/text.hpp"
#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/cli/waiting.hpp"
#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/project/checks.hpp"
#include "runner/project/hub_branch.hpp"
#include "runner/project/project.hpp"
#include "runner/text.hpp"

namespace runner::cli {
namespace {

void print_files(std::string_view verb, std::span<const actions::ProjectPath> paths) {
  const auto listed = paths.first(std::min<std::size_t>(paths.size(), 20));
  for (const actions::ProjectPath& path : listed) fmt::print("  {:<8}{}\n", verb, shown(path));
  if (paths.size() > listed.size()) fmt::print("  {:<8}{} more\n", verb, paths.size() - listed.size());
}

void print_conflicts(const project::SyncResult& synced) {
  for (const auto& [path, mine] : synced.conflicts) {
    if (mine.empty()) {
      fmt::print("You deleted {}, but it changed on the hub, so it is back.\n", shown(path));
    } else {
      fmt::print("{} changed both here and on the hub. Yours is now {}.\n", shown(path), shown(mine));
    }
  }
  if (!synced.conflicts.empty()) fmt::print("Keep what you want under the old name, delete the rest, and save.\n");
}

void print_synced(const project::SyncResult& synced) {
  const std::size_t count = synced.added.size() + synced.changed.size() + synced.deleted.size();
  fmt::print("Synced {} from the hub.\n", counted(count, "file"));
  print_files("added", synced.added);
  print_files("changed", synced.changed);
  print_files("deleted", synced.deleted);
  if (!synced.gave_way.empty()) {
    fmt::print("The hub's levels took the place of {} that `runner lod` wrote here.\n",
               counted(synced.gave_way.size(), "file"));
  }
  if (!synced.pointers.empty()) {
    fmt::print(
        "These came as Git LFS pointers. `git lfs install`, then `git lfs pull`, brings their bytes or says why "
        "not.\n");
    print_files("pointer", synced.pointers);
  }
  if (!synced.backup_branch.empty()) {
    fmt::print(
        "Someone took saves off the hub, so they have left your folder too. Work that you had not pushed is still "
        "here.\nThe branch {0} keeps everything as it was: `git restore --source {0} FILE` brings a file back.\n",
        synced.backup_branch);
  }
  print_conflicts(synced);
}

// Shows on a terminal, for as long as it lives, that the clone is talking to its hub.
class Transfer {
 public:
  Transfer(const project::Project& project, const std::string& doing);

 private:
  std::optional<os::StatusLine> status_;
};

Transfer::Transfer(const project::Project& project, const std::string& doing) {
  if (!os::is_terminal(stderr)) return;
  // A line that is redrawn would erase a question for a password or about a host's key.
  if (git::is_local_path(project.hub_url())) {
    status_.emplace(doing);
  } else {
    fmt::print(stderr, "{}\n", painted(os::Tone::faint, doing + "...", stderr));
  }
}

// Completes a sync that was stopped halfway, and prints what it brought. Returns whether there was one.
bool finish_stopped_sync(const project::SyncLock& lock) {
  const auto synced = finish_check_out(lock);
  if (!synced) return false;
  if (synced->is_taken_back) {
    fmt::print(
        "The last sync was stopped halfway and cannot be finished, so the hub's unsaved files were taken back.\n");
    if (!synced->changed.empty()) fmt::print("These may still hold some of the hub's changes:\n");
    print_files("check", synced->changed);
    print_conflicts(*synced);
    return false;
  }
  fmt::print("The last sync was stopped halfway, and is now finished.\n");
  print_synced(*synced);
  return true;
}

std::optional<std::string> fetch(const project::Project& project, project::HubBranch& branch) {
  const Transfer transfer(project, "fetching the hub's saves");
  return branch.fetch();
}

// Prints what arrived, and returns whether anything did.
bool take(const project::Project& project, const project::HubBranch& branch, const std::string& tip) {
  const auto synced = [&] {
    // Files in Git LFS are downloaded now.
    std::optional<Transfer> transfer;
    if (os::is_terminal(stderr) && !project.ask_git({"merge-base", "--is-ancestor", tip, "HEAD"}))
      transfer.emplace(project, "updating your folder");
    return branch.take(tip);
  }();
  if (synced) print_synced(*synced);
  return synced.has_value();
}

constexpr std::size_t most_named = 10;

void refuse_harmful_save(const project::Project& project, const project::Config& config, bool allow_large) {
  std::string causes;
  std::string cures;
  for (const std::vector<Error>& findings : find_harm_in_save(project, config, allow_large)) {
    for (const Error& finding : std::span(findings).first(std::min(findings.size(), most_named))) {
      causes += "\n  " + std::string(finding.what());
      if (!cures.contains(finding.cure())) cures += (cures.empty() ? "" : "\n") + finding.cure();
    }
    if (findings.size() > most_named) causes += fmt::format("\n  and {} more like it", findings.size() - most_named);
  }
  if (!causes.empty()) throw Error("nothing was saved:" + causes, cures);
}

constexpr int most_races = 20;
constexpr int interrupted_status = 130;

std::optional<std::string> try_push(const project::Project& project, const project::HubBranch& branch,
                                    const Pushed& pushed) {
  const Transfer transfer(project, "sending your saves");
  return branch.push(pushed.to, pushed.from);
}

// Syncs and pushes until no other push gets in between.
Pushed send(const project::Project& project, const std::string& save) {
  const project::SyncLock lock(project);
  finish_stopped_sync(lock);
  project::HubBranch branch(lock);
  std::string head = commit_of(project, "HEAD").value_or("");
  if (head.empty()) throw Error("nothing is saved yet", fmt::format("Save first: {}.", save));
  // The push has a lease, so a hub that has not moved needs no fetch.
  auto tip = branch.tip_to_push_onto(head);
  const auto catch_up = [&](std::optional<std::string> fetched) {
    tip = std::move(fetched);
    if (!tip) return;
    take(project, branch, *tip);
    head = commit_of(project, "refs/heads/" + branch.name()).value();
  };
  if (!tip) catch_up(fetch(project, branch));
  for (int race = 0; race < most_races; ++race) {
    Pushed pushed{branch.name(), tip, head};
    const auto refusal = pushed.to == tip ? std::nullopt : try_push(project, branch, pushed);
    if (!refusal) return pushed;
    auto newer = fetch(project, branch);
    if (branch.has_several_urls() && newer && is_ancestor(project, pushed.to, *newer)) {
      fmt::print("{}\n", warning_of(Error("your saves reached the hub, but not each of its other URLs: " + *refusal,
                                          "The next push of a new save tries them again.")));
      return pushed;
    }
    if (newer == tip) {
      throw Error(fmt::format("the push was refused: {}", *refusal),
                  "Your saves are safe here. Push again once that is put right.");
    }
    catch_up(std::move(newer));
  }
  throw Error("other pushes kept reaching the hub first", "Your saves are safe here. Push again in a moment.");
}

void explain_no_runs(const project::Project& project, const Pushed& pushed, const std::filesystem::path& in) {
  if (pushed.from == pushed.to)
    return fmt::print("None of your runs is waiting. `{}` lists those that ended.\n", command_line("runs", in));
  const auto files = project::load_actions(project);
  fmt::print("This push set off no run.\n");
  if (files.empty()) fmt::print("There are no actions: `{} --template roblox` adds one.\n", command_line("init", in));
  for (const actions::ParsedAction& parsed : files) {
    const std::string why = !parsed.action ? fmt::format("has mistakes: `{}` shows them", command_line("check", in))
                            : !parsed.action->runs_on_branch(pushed.branch)
                                ? "does not run on this branch"
                                : fmt::format("watches {}", fmt::join(parsed.action->paths.patterns(), ", "));
    fmt::print("  {}\n", printable(parsed.file + ' ' + why));
  }
}

void warn_of_links(const project::Project& project) {
  for (const Error& link : find_links_in_reach(project, load_actions(project))) {
    fmt::print("{}\n", warning_of(link));
  }
}

int wait_and_sync(const project::Project& project, const Pushed& pushed, const std::filesystem::path& in) {
  std::fflush(stdout);
  const Waited waited = wait_for_runs(project, pushed, in);
  if (waited == Waited::interrupted) {
    fmt::print("\nStopped waiting; the runs go on. `{} --wait` waits again, and `{}` stops one.\n",
               command_line("push", in), command_line("runs cancel N", in));
    return interrupted_status;
  }
  if (waited == Waited::nothing_to_do) explain_no_runs(project, pushed, in);
  warn_of_links(project);
  const project::SyncLock lock(project);
  finish_stopped_sync(lock);
  project::HubBranch branch(lock);
  // The person may have moved on meanwhile, and the hub's saves belong on the branch that was pushed.
  if (branch.name() != pushed.branch) {
    fmt::print("You have left that branch. Back on it, `{}` brings in what the runs made.\n", command_line("sync", in));
  } else if (const auto tip = fetch(project, branch); tip && take(project, branch, *tip)) {
    fmt::print("`{}` shows the results.\n", command_line("ui", in));
  }
  return waited == Waited::not_all_succeeded ? 1 : 0;
}

}  // namespace

int save(const SaveOptions& options) {
  if (actions::trimmed(options.message).empty()) throw UsageError("the message is empty", "Say what changed: -m TEXT");
  const auto project = project::Project::around(options.in);
  // The lock ends here, since a hook of the commit may push.
  finish_stopped_sync(project::SyncLock(project));
  settled_branch(project);
  const project::Config config = project.config();
  refuse_harmful_save(project, config, options.allow_large);

  project.git({"add", "--all"});
  const auto files = project::fields_of(
      project.git({"diff", "-z", "--cached", "--name-only", "--no-renames", "--ignore-submodules=none"}));
  if (files.empty()) {
    fmt::print("Nothing has changed since the last save. `{}` sends any that the hub lacks.\n",
               command_line("push", options.in));
    return 0;
  }
  // A submodule's update may be the only change.
  const std::vector<std::string> commit{"-c",      "diff.ignoreSubmodules=none", "commit",
                                        "--quiet", "--cleanup=whitespace",       "--file=-"};
  project.git(with_identity(project, config, commit), options.message);
  fmt::print(
      "Saved {}. Next: `{}`.\n", counted(files.size(), "file"),
      config.remotes().empty() ? command_line("link", options.in) : command_line("push", options.in) + " --wait");
  for (const auto& parsed : load_actions(project)) {
    if (parsed.action) continue;
    fmt::print("The action {} has mistakes and will not run: `{}` shows them.\n", shown(parsed.file),
               command_line("check", options.in));
  }
  return 0;
}

int push(const PushOptions& options) {
  const auto project = project::Project::around(options.in);
  const std::string save = fmt::format("`{} -m \"what changed\"`", command_line("save", options.in));
  const Pushed pushed = send(project, save);
  if (pushed.from == pushed.to) {
    fmt::print("The hub already has all your saves.\n");
  } else if (options.wait) {
    fmt::print("Pushed {}.\n", pushed.branch);
  } else {
    fmt::print("Pushed {}. `{}` shows the runs; `{}` brings back what they make.\n`{} --wait` does both.\n",
               pushed.branch, command_line("runs", options.in), command_line("sync", options.in),
               command_line("push", options.in));
  }
  if (!project.git({"status", "--porcelain", "--untracked-files=normal"}).empty()) {
    fmt::print("Your unsaved changes stayed here. {} saves them.\n", save);
  }
  return options.wait ? wait_and_sync(project, pushed, options.in) : 0;
}

int sync(const ProjectOptions& options) {
  const auto project = project::Project::around(options.in);
  const project::SyncLock lock(project);
  const bool has_finished_one = finish_stopped_sync(lock);
  project::HubBranch branch(lock);
  const auto tip = fetch(project, branch);
  if (!tip) {
    fmt::print("The hub has no saves on the branch {}.\n", branch.name());
    if (const auto usual = branch.hubs_default(); usual && !commit_of(project, "refs/heads/" + *usual)) {
      fmt::print("Its work is on another. To join that, run `git branch -m {}` and sync again.\n", shell_word(*usual));
    }
  } else if (!take(project, branch, *tip) && !has_finished_one) {
    fmt::print("Nothing new on the hub. `{}` shows whether a run is still at work.\n",
               command_line("runs", options.in));
  }
  if (commit_of(project, "HEAD") != tip) {
    fmt::print("You have saves that the hub lacks: `{}` sends them.\n", command_line("push", options.in));
  }
  return 0;
}

}  // namespace runner::cli
