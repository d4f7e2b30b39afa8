// All that is slow or likely to fail happens before the working folder is touched. Then each file changes by one
// rename, and last come the index and the branch. Every step can be repeated, which is how a stopped sync is finished.
#include "runner/project/checkout.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/git/repository.hpp"
#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/project/incoming.hpp"
#include "runner/project/lfs_files.hpp"
#include "runner/project/project.hpp"
#include "runner/project/tree_merge.hpp"
#include "runner/project/working_folder.hpp"
#include "runner/text.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view submodule_mode = "160000";
constexpr const char* finishing_cure = "No work is lost. Once that is put right, `runner sync` finishes this sync.";

void remove_if_only_folders(const fs::path& folder) {
  for (const fs::path& entry : os::entries_of(folder)) {
    if (fs::is_directory(fs::symlink_status(entry))) remove_if_only_folders(entry);
  }
  std::error_code holds_files;
  fs::remove(folder, holds_files);
}

bool holds_ignore_rules(const ProjectPath& path) {
  return path.name() == ".gitignore";
}

// Gives `file` the execute bits of `mine`, where the person has changed them.
void keep_new_mode(const fs::path& mine, const Version& base, const fs::path& file) {
  constexpr fs::perms execute = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
  const fs::perms bits = fs::status(mine).permissions() & execute;
  if (((bits & fs::perms::owner_exec) != fs::perms::none) == (base.mode == "100755")) return;
  fs::permissions(file, (fs::status(file).permissions() & ~execute) | bits);
}

class Checkout {
 public:
  Checkout(const SyncLock& lock, const MergeArea& area, Move move)
      : lock_(lock), project_(lock.project()), root_(project_.root()), area_(area), move_(std::move(move)) {
    std::tie(before_, after_) = area.read_differences(move_.from, move_.to);
  }

  void begin() const {
    incoming_.fill(move_, before_, after_);
    if (project_.branch() != move_.branch || commit_of(project_, "HEAD") != move_.from) {
      throw Error("the branch changed during the sync", "Nothing was changed. Sync again.");
    }
    journal_.begin(move_);
  }

  void change_files() {
    try {
      look();
      let_levels_give_way();
      // The person's side of a conflict has its new name before it loses the old one.
      for (const auto& [path, version] : after_) {
        if (mine_.contains(path)) bring(path, version);
      }
      remove_deleted_files();
      for (const auto& [path, version] : after_) {
        if (!mine_.contains(path)) bring(path, version);
      }
      remove_emptied_folders();
      // The person's own rules may have lost their name.
      if (std::ranges::any_of(move_.conflicts, holds_ignore_rules, &Conflict::path)) ignore(project_, ignored_);
    } catch (const fs::filesystem_error& failure) {
      throw Error(fmt::format("cannot change {}: {}", shown(failure.path1().string()), failure.code().message()),
                  finishing_cure);
    }
  }

  void move_branch() const {
    const auto git = [&](std::vector<std::string> arguments, std::string input = {}) {
      const os::Finished step = lock_.try_git(std::move(arguments), std::move(input));
      if (step.ok()) return;
      throw Error(fmt::format("cannot finish the sync of {}: {}", root_.string(), git::words_of(step)), finishing_cure);
    };
    // The mode 0 removes an entry.
    Tree entries = after_;
    for (const auto& [path, version] : before_) entries.try_emplace(path, Version{"0", version.id});
    git({"update-index", "-z", "--index-info"}, index_info(entries));
    for (const auto& [flag, paths] : {std::pair("--assume-unchanged", &assumed_), {"--skip-worktree", &skipped_}}) {
      std::vector<ProjectPath> kept;
      std::ranges::copy_if(*paths, std::back_inserter(kept), [&](const auto& path) { return after_.contains(path); });
      if (!kept.empty()) git({"update-index", flag, "-z", "--stdin"}, as_fields(kept));
    }
    git({"update-ref", "-m", move_.reflog_message, git::branch_ref(move_.branch), move_.to, move_.from.value_or("")});
    // Only to spare each later command the reading of the new files.
    lock_.try_git({"update-index", "-q", "--refresh"});
    run_hook();
  }

  SyncResult end() && {
    SyncResult synced{.backup_branch = move_.backup_branch};
    std::vector<ProjectPath> written;
    for (const auto& [path, version] : after_) {
      (before_.contains(path) ? synced.changed : synced.added).push_back(path);
      written.push_back(path);
    }
    for (const auto& [path, version] : before_) {
      if (!after_.contains(path)) synced.deleted.push_back(path);
    }
    std::ranges::copy_if(move_.gave_way, std::back_inserter(synced.gave_way),
                         [](const auto& path) { return chain_of(path).has_value(); });
    synced.pointers = left_as_pointers(project_, written);
    // The journal names a file before it is renamed, so a stop between the two has it named twice.
    std::set<std::pair<ProjectPath, ProjectPath>> told;
    for (Conflict& conflict : move_.conflicts) {
      if (told.emplace(conflict.path, conflict.mine).second) synced.conflicts.push_back(std::move(conflict));
    }
    journal_.end();
    incoming_.clear();
    return synced;
  }

 private:
  fs::file_type type_of(const ProjectPath& path) const { return type_in(project_, path); }
  bool is_there(const ProjectPath& path) const { return type_of(path) != fs::file_type::not_found; }

  fs::file_time_type time_of(const ProjectPath& path) const {
    std::error_code absent;
    return fs::last_write_time(root_ / path, absent);
  }

  // Before any file changes.
  void look() {
    for (const auto& [path, version] : before_) {
      if (type_of(path) == fs::file_type::regular) times_[path] = time_of(path);
    }
    index_ = read_index(lock_, true);
    const auto brought = after_ | std::views::keys;
    planned_ = incoming_.index(!std::ranges::all_of(brought, [&](const auto& path) { return incoming_.has(path); }));
    for (const ProjectPath& path : brought) {
      if (move_.is_mine(path)) mine_.insert(path);
      if (planned_[path].is_skipped) skipped_.insert(path);
    }
    for (const auto& [path, indexed] : index_) {
      if (indexed.is_assumed) assumed_.insert(path);
      if (indexed.is_skipped && is_there(path)) skipped_.insert(path);
    }
    assumed_ = incoming_.note("assumed", assumed_);
    skipped_ = incoming_.note("skipped", skipped_);
    const bool may_uncover = std::ranges::any_of(differing_paths(before_, after_), [&](const ProjectPath& path) {
      return holds_ignore_rules(path) || is_cut_off(project_, path) || type_of(path) == fs::file_type::directory ||
             (is_there(path) && !index_.contains(path));
    });
    ignored_ = incoming_.note("ignored", may_uncover ? list_ignored(project_) : std::set<ProjectPath>{});
  }

  bool has_bytes_of(const ProjectPath& path, const Version& version) const {
    return project_.ask_git({"hash-object", "--", path.str()}) == version.id;
  }

  // Whether the file on disk is the one that the branch has.
  bool is_saved(const ProjectPath& path) const {
    const auto saved = before_.find(path);
    const auto indexed = index_.find(path);
    if (saved == before_.end() || indexed == index_.end()) return false;
    if (indexed->second.version != saved->second || indexed->second.is_edited) return false;
    // An editor may have written it since Git looked.
    if (times_.contains(path) && times_.at(path) != time_of(path)) return false;
    return indexed->second.is_watched() || has_bytes_of(path, saved->second);
  }

  // Edited, deleted or new, in the folders of the files that differ.
  std::set<ProjectPath> unsaved_beside(const std::set<ProjectPath>& differing) const {
    std::set<ProjectPath> folders;
    for (const ProjectPath& path : differing) folders.insert(path.folder());
    std::set<ProjectPath> unsaved;
    for (const auto& [path, indexed] : index_) {
      if (indexed.is_edited && folders.contains(path.folder())) unsaved.insert(path);
    }
    for (const ProjectPath& folder : folders) {
      for (const fs::path& entry : os::entries_of(root_ / folder)) {
        if (const ProjectPath path = folder / ProjectPath::of(entry.filename()); !index_.contains(path))
          unsaved.insert(path);
      }
    }
    std::erase_if(unsaved, [&](const ProjectPath& path) {
      const bool was_placed = after_.contains(path) && !incoming_.has(path);
      return was_placed || (is_there(path) && type_of(path) != fs::file_type::regular);
    });
    return unsaved;
  }

  void let_levels_give_way() {
    const std::set<ProjectPath> differing = differing_paths(before_, after_);
    const auto paths = giving_way(unsaved_beside(differing), differing, [&](const ProjectPath& path) {
      return type_of(path) == fs::file_type::regular ? std::optional(os::read_file(root_ / path)) : std::nullopt;
    });
    // A texture is known by its material library, so it goes before that.
    for (const ProjectPath& path : paths | std::views::reverse) {
      if (is_there(path)) move_.gave_way.insert(path);
      if (index_.contains(path) && !differing.contains(path)) {
        for (const ProjectPath& folder : folders_above(path)) make_folder(folder);
        const Version& saved = index_.at(path).version;
        incoming_.add(path, saved, area_.read_file(path, saved));
        incoming_.place(path);
      } else if (is_there(path)) {
        fs::remove(root_ / path);
      }
    }
  }

  void remove_deleted_files() {
    // On a disk that ignores case, a file that was placed before a stop answers to its old name too.
    std::map<std::string, ProjectPath> placed;
    for (const auto& [path, version] : after_) {
      if (!incoming_.has(path)) placed.emplace(lower_case(path), path);
    }
    for (const auto& [path, version] : before_) {
      if (after_.contains(path)) continue;
      if (!is_there(path)) continue;
      const auto twin = placed.find(lower_case(path));
      std::error_code absent;
      if (twin != placed.end() && fs::equivalent(root_ / path, root_ / twin->second, absent)) continue;
      if (type_of(path) == fs::file_type::directory) {
        if (version.mode == submodule_mode) remove_if_only_folders(root_ / path);
      } else if (is_saved(path)) {
        fs::remove(root_ / path);
      } else if (std::ranges::none_of(folders_above(path), [&](const auto& above) { return after_.contains(above); })) {
        // Where a file takes a folder's name, the folder is set aside whole.
        set_aside(path);
      }
    }
  }

  void bring(const ProjectPath& path, const Version& version) {
    if (!incoming_.has(path)) {
      if (planned_.at(path).is_skipped && !is_there(path)) return;
      // It was placed before a stop. If it has changed since, only the index can show that the edit began from the
      // hub's version: `git stash` or the like may have put the old one back first.
      const bool is_staged = index_.contains(path) && index_.at(path).version == version;
      const bool is_file = is_there(path) && type_of(path) != fs::file_type::directory;
      if (is_file && (is_staged || is_unedited(planned_, path) || mine_.contains(path))) return;
      if (version.mode != submodule_mode) incoming_.add(path, version, area_.read_file(path, version));
    }
    for (const ProjectPath& folder : folders_above(path)) make_folder(folder);
    if (version.mode == submodule_mode) return make_folder(path);
    incoming_.undo_edit(path);
    const bool is_folder = type_of(path) == fs::file_type::directory;
    if (is_folder) remove_if_only_folders(root_ / path);
    if (is_there(path) && (is_folder || (!is_saved(path) && !join(path, version)))) set_aside(path);
    incoming_.place(path);
  }

  void make_folder(const ProjectPath& path) {
    if (type_of(path) == fs::file_type::directory) return;
    if (is_there(path) && !is_saved(path)) set_aside(path);
    fs::remove(root_ / path);
    fs::create_directory(root_ / path);
  }

  // Whether the incoming file has the edits of the working file, or can be given them.
  bool join(const ProjectPath& path, const Version& version) const {
    const fs::path mine = root_ / path, hubs = incoming_.file(path);
    if (type_of(path) != fs::symlink_status(hubs).type()) return false;
    if (fs::is_symlink(hubs)) return fs::read_symlink(mine) == fs::read_symlink(hubs);
    const auto base = before_.find(path);
    const bool is_same = fs::file_size(mine) == fs::file_size(hubs) && os::read_file(mine) == os::read_file(hubs);
    if (base == before_.end()) return is_same || is_as_init_wrote(path, [&] { return os::read_file(mine); });
    if (!is_same && !has_bytes_of(path, base->second)) {
      const bool has_only_new_mode = base->second.id == version.id;
      const auto text = has_only_new_mode ? os::read_file(mine) : area_.combine_working_file(path, base->second, hubs);
      if (!text) return false;
      incoming_.edit(path, *text);
    }
    keep_new_mode(mine, base->second, hubs);
    return true;
  }

  // What saves leave out at `path` or in it, as it would be named once `path` is `name`.
  std::set<ProjectPath> private_within(const ProjectPath& path, const ProjectPath& name) const {
    std::set<ProjectPath> paths;
    for (const std::set<ProjectPath>* kind : {&ignored_, &assumed_, &skipped_}) {
      for (const ProjectPath& hidden : *kind) {
        if (path.is_within(hidden)) return {name};
        if (hidden.is_within(path)) paths.emplace(name.str() + hidden.str().substr(path.str().size()));
      }
    }
    return paths;
  }

  void set_aside(const ProjectPath& path) {
    const auto is_taken = [&](const ProjectPath& name) {
      return occupies(after_, name) || occupies(before_, name) || index_.contains(name) || is_on_disk(project_, name);
    };
    Conflict conflict{path, name_for_mine(path, is_taken)};
    if (!ignore(project_, private_within(path, conflict.mine))) {
      // A rule such as `!*.obj` lets that name in.
      conflict.mine = name_for_mine(ProjectPath(path.str() + ".private"), is_taken);
      ignore(project_, private_within(path, conflict.mine));
    }
    journal_.add(conflict);
    move_.conflicts.push_back(conflict);
    fs::rename(root_ / path, root_ / conflict.mine);
  }

  void remove_emptied_folders() const {
    std::set<ProjectPath, std::greater<>> deepest_first;
    for (const auto& [path, version] : before_) {
      if (!after_.contains(path))
        std::ranges::copy(folders_above(path), std::inserter(deepest_first, deepest_first.end()));
    }
    for (const ProjectPath& folder : deepest_first) {
      std::error_code holds_files;
      if (type_of(folder) != fs::file_type::directory || after_.contains(folder)) continue;
      if (root_ / folder != fs::current_path(holds_files)) fs::remove(root_ / folder, holds_files);
    }
  }

  // git-lfs's makes the files that can be locked read-only.
  void run_hook() const {
    const fs::path hook = root_ / project_.git({"rev-parse", "--git-path", "hooks/post-checkout"});
    if (!os::find_program(hook.native())) return;
    os::Command command = git::git_command({});
    command.arguments = {"sh",     "-c", R"("$@")", "sh", hook, move_.from.value_or(std::string(move_.to.size(), '0')),
                         move_.to, "1"};
    command.folder = root_;
    os::run(command);
  }

  const SyncLock& lock_;
  const Project& project_;
  const fs::path& root_;
  const MergeArea& area_;
  Move move_;
  Journal journal_{lock_.folder()};
  Incoming incoming_{lock_};
  Tree before_, after_;    // Only the files that differ.
  Index index_, planned_;  // Now, and after the move.
  std::map<ProjectPath, fs::file_time_type> times_;
  std::set<ProjectPath> mine_;                         // Those of `after_` that are the person's side of a conflict.
  std::set<ProjectPath> ignored_, assumed_, skipped_;  // Before the move.
};

// Returns the unsaved files that still hold the hub's changes, or may.
std::vector<ProjectPath> restore_files(const SyncLock& lock, const MergeArea& area, const Move& move) {
  const Project& project = lock.project();
  const Incoming incoming(lock);
  const auto [before, after] = area.read_differences(move.from, move.to);
  const Tree saved = commit_of(project, "HEAD") ? area.read_tree("HEAD") : Tree{};
  const Index index = read_index(lock, true), planned = incoming.index(true);
  std::vector<ProjectPath> restored, left;
  for (const auto& [path, version] : after) {
    const fs::file_type type = type_in(project, path);
    if (type != fs::file_type::regular && type != fs::file_type::symlink) continue;
    if (incoming.has(path) || move.is_mine(path)) continue;
    const bool is_indexed = index.contains(path);
    if (is_indexed && !index.at(path).is_edited && saved.contains(path) && saved.at(path) == index.at(path).version)
      continue;
    const bool is_hubs = is_unedited(planned, path);
    if (is_hubs && (is_indexed || saved.contains(path))) {
      restored.push_back(path);
    } else if (std::error_code failure; !is_hubs || !fs::remove(project.root() / path, failure)) {
      left.push_back(path);
    }
  }
  for (const auto& [path, version] : before) {
    const bool was_removed = !after.contains(path) && !is_on_disk(project, path) && !is_cut_off(project, path);
    const bool is_skipped = index.contains(path) && index.at(path).is_skipped;
    if (was_removed && !is_skipped && saved.contains(path)) restored.push_back(path);
  }
  const std::vector<std::string> restore{"restore",    "--source=HEAD",          "--staged",
                                         "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"};
  if (!restored.empty() && !lock.try_git(restore, as_fields(restored)).ok())
    left.insert(left.end(), restored.begin(), restored.end());
  return left;
}

// Gives up a move that was stopped halfway. The hub's files leave the folder again, or a save would pass them off as
// the person's.
SyncResult take_back(const SyncLock& lock, const MergeArea& area, const Move& move) {
  const Project& project = lock.project();
  SyncResult synced{.is_taken_back = true};
  if (commit_of(project, move.to)) synced.changed = restore_files(lock, area, move);
  std::ranges::copy_if(move.conflicts, std::back_inserter(synced.conflicts), [&](const Conflict& conflict) {
    return !conflict.mine.empty() && is_on_disk(project, conflict.mine);
  });
  Journal(lock.folder()).end();
  Incoming(lock).clear();
  return synced;
}

}  // namespace

bool is_on_disk(const Project& project, const ProjectPath& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(project.root() / path, ignored));
}

SyncResult check_out(const SyncLock& lock, const MergeArea& area, Move move) {
  Checkout checkout(lock, area, std::move(move));
  checkout.begin();
  checkout.change_files();
  checkout.move_branch();
  return std::move(checkout).end();
}

std::optional<SyncResult> finish_check_out(const SyncLock& lock) {
  const auto move = Journal(lock.folder()).read();
  if (!move) return std::nullopt;
  const std::string branch = settled_branch(lock.project());
  const auto head = commit_of(lock.project(), "HEAD");
  const MergeArea area(lock);
  if (branch != move->branch || (head != move->from && head != move->to) || !commit_of(lock.project(), move->to))
    return take_back(lock, area, *move);
  Checkout checkout(lock, area, *move);
  if (head != move->to) {
    try {
      checkout.change_files();
    } catch (const Error&) {
      // It must not stand in the way of a save. A new sync meets the cause again, and names it.
      return take_back(lock, area, Journal(lock.folder()).read().value_or(*move));
    }
    checkout.move_branch();
  }
  return std::move(checkout).end();
}

}  // namespace runner::project
