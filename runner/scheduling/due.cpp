// Which files are due. Both kinds of step start from what differs between the tip and a baseline. For a built-in step
// that only names the files worth a look, and Results decides. For a script, the differences themselves decide.
#include <algorithm>
#include <ranges>

#include "runner/scheduling/plan.hpp"
#include "runner/scheduling/results.hpp"
#include "runner/scheduling/script_runs.hpp"

namespace runner::scheduling {
namespace {

using actions::Kind;
using ledger::DueFile;
using Origin = Baseline::Origin;

std::vector<actions::Action> with_built_in_steps(std::span<const actions::ParsedAction> all) {
  std::vector<actions::Action> found;
  for (const actions::ParsedAction& parsed : all) {
    if (parsed.action && !parsed.action->built_in_steps().empty()) found.push_back(*parsed.action);
  }
  return found;
}

// Each `add_` method is one reason for which a file is due.
class DueFiles {
 public:
  DueFiles(const Snapshot& snapshot, const std::string& branch, std::span<const actions::ParsedAction> all,
           const actions::Action& action)
      : snapshot_(snapshot),
        all_(all),
        action_(action),
        tip_(snapshot.tips.of(branch)),
        baseline_(baseline_of(snapshot, branch, action.file)),
        edits_(edits_between(snapshot, action, baseline_.fork, tip_)),
        results_(snapshot.repository, snapshot.ledger, tip_, branch, all, action),
        script_runs_(snapshot, action, tip_),
        older_files_wait_(
            !snapshot.is_foremost(branch) &&
            (baseline_.origin == Origin::dormant || (baseline_.origin == Origin::own && baseline_.handled == tip_))) {
    for (const DueFile& file : baseline_.waiting) waiting_[file.path] = file;
  }

  ledger::Progress find() {
    const bool is_borrowed = baseline_.origin == Origin::borrowed;
    const std::vector<git::Change> differences = changes_for(snapshot_, action_, baseline_.handled, tip_);
    add_pushed_changes(is_borrowed ? baseline_.fork : baseline_.handled);
    if (is_borrowed) add_inherited_files(differences);
    if (action_.has_script() && baseline_.fork != baseline_.handled) add_files_of_dropped_saves(differences);
    if (action_.has_script() && baseline_.origin != Origin::dormant) add_files_with_foreign_outputs(differences);
    if (!action_.built_in_steps().empty()) add_users_of(differences);
    if (!older_files_wait_) add_older_files();
    wake_failed_files();

    ledger::Progress progress{.handled = tip_, .owes_older_files = baseline_.owes_older_files && older_files_wait_};
    for (DueFile& file : waiting_ | std::views::values) {
      if (!can_take(snapshot_, tip_, action_, file)) continue;
      if (action_.has_script() || file.is_asked || file.failed_in != 0 || is_stale(file.path)) {
        progress.waiting.push_back(std::move(file));
      }
    }
    return progress;
  }

 private:
  git::Entry at_tip(const ProjectPath& path) const { return snapshot_.repository.entry(tip_, path); }
  bool wants(Kind kind) const { return action_.kinds.contains(kind); }
  bool wants_present_files() const { return wants(Kind::added) || wants(Kind::changed); }

  bool is_stale(const ProjectPath& path) const {
    return action_.has_source(path) && !results_.state_of(path).is_up_to_date();
  }
  // Whether the tip's file is an output that cannot set this action off.
  bool is_unheeded(const ProjectPath& path) const {
    return at_tip(path).is_file() && !snapshot_.can_set_off(action_, tip_, {path, {}, at_tip(path)});
  }

  Edits edits_of(const ProjectPath& path, const git::Id& otherwise) const {
    const auto found = edits_.find(path);
    return found != edits_.end() ? found->second : Edits{.cause = otherwise};
  }

  // A newer change replaces what was waiting for the file.
  void add(const ProjectPath& path, Kind kind, const Edits& edits) {
    const auto [place, is_new] = waiting_.try_emplace(path);
    DueFile& file = place->second;
    if (!is_new && file.kind == Kind::added && kind == Kind::changed) kind = Kind::added;
    if (file.failed_in != 0) woken_runs_.emplace(file.failed_in, edits.cause);
    file = {.path = path, .kind = kind, .cause = edits.cause, .maker = edits.maker};
  }

  // `file` may come from another branch or an earlier time, where it had been deleted or had not.
  void add_unless_done(const DueFile& file) {
    const git::Entry entry = at_tip(file.path);
    if (waiting_.contains(file.path) || is_unheeded(file.path)) return;
    if (entry.is_file() ? file.kind == Kind::deleted && !wants_present_files() : file.kind != Kind::deleted) return;
    // A file that was added anew lacks its outputs by nobody's choice.
    const bool is_new = edits_of(file.path, tip_).kinds.contains(Kind::added);
    if (action_.has_script() && !is_stale(file.path) &&
        (is_new ? script_runs_.has_outputs(file.path, entry.id) : script_runs_.is_done(file.path, entry.id)))
      return;
    add(file.path, entry.is_file() && file.kind == Kind::deleted ? Kind::added : file.kind, {tip_, file.maker});
  }

  // The ledger moves only with a run, so a file can have come and gone, or gone and come back, since `handled`.
  std::optional<Kind> wanted_kind(const git::Change& change, const Edits& edits) const {
    const bool differs = change.before.id != change.after.id;
    if (differs && wants(kind_of(change))) return kind_of(change);
    const auto happened = [&](Kind kind) { return wants(kind) && edits.kinds.contains(kind); };
    if (!change.after.is_file())
      return happened(Kind::deleted) && !wants(Kind::added) ? std::optional(Kind::deleted) : std::nullopt;
    if (happened(Kind::added)) return Kind::added;
    if (happened(Kind::changed) && (differs || edits.on_both_sides)) return Kind::changed;
    return std::nullopt;
  }

  void add_pushed_changes(const git::Id& since) {
    // After a rewrite, the commits that seem new are mostly old ones again.
    const bool is_rewritten = since != baseline_.fork;
    std::map<ProjectPath, git::Change> changes;
    for (git::Change& change : changes_for(snapshot_, action_, since, tip_)) changes[change.path] = std::move(change);
    for (const auto& [path, edits] : edits_) {
      const git::Entry entry = at_tip(path).is_file() ? at_tip(path) : git::Entry();
      if (!is_rewritten || edits.on_both_sides) changes.try_emplace(path, git::Change{path, entry, entry});
    }
    for (const auto& [path, change] : changes) {
      if (!action_.takes(path)) continue;
      const Edits edits = edits_of(path, tip_);
      // The commits tell whose a deletion is even after its cause has been changed again.
      const bool is_deletion = change.before.is_file() && !change.after.is_file();
      const bool is_ignored = is_deletion && !is_rewritten ? !edits.kinds.contains(Kind::deleted)
                                                           : !snapshot_.can_set_off(action_, tip_, change);
      // Where a run has since rewritten a person's change, the change still counts.
      if (is_ignored && (is_rewritten || edits.blob.empty())) continue;
      if (const auto old = waiting_.find(path); old != waiting_.end() && old->second.failed_in != 0)
        woken_runs_.emplace(old->second.failed_in, edits.cause);
      const std::optional<Kind> kind = wanted_kind(change, edits);
      const auto came_with_outputs = [&] {
        return !is_stale(path) && script_runs_.has_outputs(path, is_ignored ? edits.blob : change.after.id, since);
      };
      if (kind && (!action_.has_script() || waiting_.contains(path) || !came_with_outputs())) add(path, *kind, edits);
    }
  }

  // The branch that this one parted from may have a file waiting, or may have passed over its version.
  void add_inherited_files(const std::vector<git::Change>& differences) {
    for (const DueFile& file : baseline_.borrowed) {
      if (file.failed_in != 0 && at_tip(file.path).id == snapshot_.repository.entry(baseline_.handled, file.path).id) {
        waiting_.try_emplace(file.path, file);
      } else {
        add_unless_done(file);
      }
    }
    for (const auto& [path, before, after] : differences) {
      if (!action_.takes(path) || snapshot_.repository.entry(baseline_.fork, path).id != after.id) continue;
      if (after.is_file() && wants_present_files()) add_unless_done({.path = path});
      if (!after.is_file() && wants(Kind::deleted) &&
          (is_stale(path) || (action_.has_script() && script_runs_.has_orphans(path))))
        add_unless_done({.path = path, .kind = Kind::deleted});
    }
  }

  void add_files_of_dropped_saves(const std::vector<git::Change>& differences) {
    std::set<const ledger::Run*> runs;
    for (const auto& [path, before, after] : differences) {
      const bool is_undone = !after.is_file() || after.id == snapshot_.repository.entry(baseline_.fork, path).id ||
                             snapshot_.ledger.writer_of(path, {}, after.id) != 0;
      if (is_undone) runs.insert(snapshot_.ledger.run(snapshot_.ledger.writer_of(path, after.id, before.id)));
    }
    for (const ledger::Run* run : runs) {
      if (!script_runs_.is_ours(run)) continue;
      for (const DueFile& file : run->files) {
        if (file.failed_in == 0) add_unless_done(file);
      }
    }
  }

  // Outputs have arrived that were made from another version of a file, as in a merge of our mesh with their levels, or
  // from one that this branch has deleted.
  void add_files_with_foreign_outputs(const std::vector<git::Change>& differences) {
    std::map<const ledger::Run*, std::vector<ProjectPath>> arrived;
    for (const git::Change& change : differences) {
      const ledger::Run* run = snapshot_.writer_at(tip_, change);
      if (script_runs_.is_ours(run))
        arrived[run].insert(arrived[run].end(), change.after.is_file() ? 1 : 0, change.path);
    }
    for (const auto& [run, outputs] : arrived) {
      for (const DueFile& file : run->files) {
        const git::Id blob = at_tip(file.path).id;
        if (file.failed_in != 0 || blob == file.blob || waiting_.contains(file.path) || is_unheeded(file.path))
          continue;
        const bool is_due = blob.empty() ? wants(Kind::deleted) && !outputs.empty() &&
                                               !script_runs_.has_disowned(file.path, *run, outputs)
                                         : !script_runs_.has_outputs(file.path, blob);
        if (is_due) add(file.path, blob.empty() ? Kind::deleted : Kind::changed, {tip_, file.maker});
      }
    }
  }

  void add_if_stale(const ProjectPath& source, Edits edits) {
    const auto old = waiting_.find(source);
    const bool has_failed = old != waiting_.end() && old->second.failed_in != 0, is_here = at_tip(source).is_file();
    const bool is_due = old != waiting_.end() && !has_failed && can_take(snapshot_, tip_, action_, old->second);
    if (is_due || !action_.has_source(source) || !(is_here ? wants_present_files() : wants(Kind::deleted))) return;
    const Results::State state = results_.state_of(source);
    // A script that rewrote the file would do so again, on top of its own work.
    const bool is_barred =
        is_unheeded(source) && (action_.has_script() || state.cause > Results::State::Cause::settings_changed);
    if ((state.is_up_to_date() && !has_failed) || is_barred) return;
    // A rewind or a merge may leave no trace of whose the file is.
    const ledger::Run* last =
        state.result != nullptr && edits.cause == tip_ ? snapshot_.ledger.run(state.result->run) : nullptr;
    if (edits.blob.empty() && edits.kinds.empty() && last != nullptr && last->file(source) != nullptr)
      edits.maker = last->file(source)->maker;
    add(source, is_here ? Kind::changed : Kind::deleted, edits);
  }

  // An input or an output of some result has changed.
  void add_users_of(const std::vector<git::Change>& differences) {
    for (const git::Change& change : differences) {
      const std::set<ProjectPath> users = snapshot_.ledger.users_of(change.path);
      const ledger::Run* writer = users.empty() ? nullptr : snapshot_.writer_at(tip_, change);
      if (writer != nullptr && !script_runs_.is_ours(writer) && !action_.heeds(writer->action_file)) continue;
      for (const ProjectPath& source : users) {
        // Outputs that come from elsewhere do nothing to mend a failure.
        const auto old = waiting_.find(source);
        const bool has_failed =
            old != waiting_.end() && old->second.failed_in != 0 && can_take(snapshot_, tip_, action_, old->second);
        const bool is_futile = writer != nullptr && has_failed && action_.may_make(source, change.path);
        if (!is_futile) add_if_stale(source, edits_of(change.path, tip_));
      }
    }
  }

  // Files that did not change, but are new to the action, or whose settings may have.
  void add_older_files() {
    const auto folder_at = [&](const git::Id& commit) {
      return snapshot_.repository.entry(commit, actions::actions_folder).id;
    };
    if (!wants_present_files() || (folder_at(baseline_.handled) == folder_at(tip_) && !baseline_.owes_older_files))
      return;
    const auto before =
        git::actions_at(snapshot_.repository, baseline_.owes_older_files ? git::Id() : baseline_.handled);
    const auto found = std::ranges::find(before, action_.file, &actions::ParsedAction::file);
    const std::optional<actions::Action> old = found != before.end() ? found->action : std::nullopt;
    // Another action's settings can bring a conflict about, or end one.
    if (old == action_ &&
        (action_.built_in_steps().empty() || with_built_in_steps(before) == with_built_in_steps(all_)))
      return;
    const Edits edits =
        edits_of(git::path_of_action(action_.file), baseline_.origin == Origin::new_action ? baseline_.handled : tip_);
    for (const git::Change& file : git::watched_files(snapshot_.repository, tip_, action_)) {
      if (!snapshot_.repository.entry(baseline_.handled, file.path).is_file()) continue;
      if (action_.has_script() && !waiting_.contains(file.path) && !is_unheeded(file.path)) {
        const bool is_new = !old || !old->watches(file.path) || !snapshot_.can_set_off(*old, tip_, file);
        if (is_new && !script_runs_.is_done(file.path, file.after.id)) add(file.path, Kind::added, edits);
      }
      add_if_stale(file.path, edits);
    }
  }

  void wake_failed_files() {
    const bool is_edited = git::action_differs(snapshot_.repository, baseline_.handled, tip_, action_.file);
    for (DueFile& file : waiting_ | std::views::values) {
      const auto woken = woken_runs_.find(file.failed_in);
      if (file.failed_in == 0 || (!is_edited && woken == woken_runs_.end())) continue;
      const git::Id cause =
          woken != woken_runs_.end() ? woken->second : edits_of(git::path_of_action(action_.file), tip_).cause;
      file = {.path = file.path, .kind = file.kind, .cause = cause};
    }
  }

  const Snapshot& snapshot_;
  std::span<const actions::ParsedAction> all_;
  const actions::Action& action_;
  git::Id tip_;
  Baseline baseline_;
  std::map<ProjectPath, Edits> edits_;
  Results results_;
  ScriptRuns script_runs_;
  bool older_files_wait_;
  std::map<ProjectPath, DueFile> waiting_;
  std::map<int, git::Id> woken_runs_;  // Failed runs, each with the save that changed one of its files.
};

}  // namespace

ledger::Progress advance(const Snapshot& snapshot, const std::string& branch,
                         std::span<const actions::ParsedAction> all, const actions::Action& action) {
  return DueFiles(snapshot, branch, all, action).find();
}

bool can_take(const Snapshot& snapshot, const git::Id& tip, const actions::Action& action, const DueFile& file) {
  return file.path.is_safe() && action.takes(file.path) &&
         snapshot.repository.entry(tip, file.path).is_file() == (file.kind != Kind::deleted);
}

}  // namespace runner::scheduling
