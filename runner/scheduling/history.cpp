#include "runner/scheduling/history.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace runner::scheduling {
namespace {

// A squash or a rebase leaves no save to look for. But with a deletion it brings the run's other outputs, or the change
// that caused the deletion.
bool came_along(const Snapshot& snapshot, const ledger::Run& deleter, const ledger::Run* writer,
                const git::Id& commit) {
  const git::Repository& repository = snapshot.repository;
  const auto at = [&](const git::Id& version, const ProjectPath& path) { return repository.entry(version, path).id; };
  const auto is_written = [](const ledger::Output& output) { return !output.after.empty(); };
  const auto is_here = [&](const ledger::Output& output) {
    return is_written(output) && at(commit, output.path) == output.after;
  };
  if (std::ranges::any_of(deleter.outputs, is_here)) return true;
  // A run that only deletes people's files leaves nothing to tell it by.
  if (writer == nullptr) return std::ranges::none_of(deleter.outputs, is_written);

  const bool can_compare = repository.has_commit(writer->commit) && repository.has_commit(deleter.commit);
  const auto has_changed_for_both = [&](const ProjectPath& side_file) {
    const git::Id old = at(writer->commit, side_file);
    return writer->output(side_file) == nullptr && at(deleter.commit, side_file) != old && at(commit, side_file) != old;
  };
  for (const ledger::DueFile& file : deleter.files) {
    const ledger::DueFile* earlier = writer->file(file.path);
    if (earlier == nullptr) continue;
    const git::Id blob = at(commit, file.path);
    const auto is_since_deletion = [&](const ledger::BlobOfRun& version) {
      const ledger::Run* run = version.blob == blob ? snapshot.ledger.run(version.run) : nullptr;
      return run != nullptr && run->number >= deleter.number && run->branch == deleter.branch;
    };
    if (blob != earlier->blob && std::ranges::any_of(snapshot.ledger.history(file.path).taken, is_since_deletion)) {
      return true;
    }
    if (can_compare && std::ranges::any_of(earlier->side_files, has_changed_for_both)) return true;
  }
  return can_compare && git::action_differs(repository, writer->commit, deleter.commit, deleter.action_file) &&
         git::action_differs(repository, writer->commit, commit, deleter.action_file);
}

const ledger::Progress* progress_of(const Snapshot& snapshot, const std::string& branch,
                                    const std::string& action_file) {
  const ledger::BranchProgress& all = snapshot.ledger.progress(branch);
  const auto found = all.find(action_file);
  return found != all.end() ? &found->second : nullptr;
}

// A force push can take the handled commit out of the hub.
bool is_usable(const Snapshot& snapshot, const ledger::Progress* progress) {
  return progress != nullptr && snapshot.repository.has_commit(progress->handled);
}

// Returns false where no related branch has met the action.
bool borrow(const Snapshot& snapshot, const git::Id& tip, const std::string& action_file, Baseline& baseline) {
  const auto progress = [&](const std::string& branch) { return progress_of(snapshot, branch, action_file); };
  std::vector<std::string> others = snapshot.ledger.branches();
  std::erase_if(others, [&](const std::string& other) {
    return !is_usable(snapshot, progress(other)) || progress(other)->owes_older_files;
  });
  std::ranges::stable_partition(others,
                                [&](const std::string& other) { return other == snapshot.tips.default_branch; });

  std::vector<git::Id> handled(others.size());
  std::ranges::transform(others, handled.begin(), [&](const std::string& other) { return progress(other)->handled; });
  const git::Id fork = snapshot.repository.nearest_fork(tip, handled);
  const auto lender = std::ranges::find_if(
      others, [&](const std::string& other) { return snapshot.repository.is_behind(fork, progress(other)->handled); });
  if (lender == others.end()) return false;

  baseline.handled = progress(*lender)->handled;
  baseline.fork = fork;
  baseline.borrowed = progress(*lender)->waiting;
  for (const ledger::Run& run : snapshot.ledger.open_runs()) {
    if (run.branch != *lender || run.action_file != action_file) continue;
    baseline.borrowed.insert(baseline.borrowed.end(), run.files.begin(), run.files.end());
  }
  return true;
}

git::Id first_commit_with(const git::Repository& repository, git::Id commit, const ProjectPath& path) {
  for (;;) {
    const std::vector<git::Id> parents = repository.facts(commit).parents;
    if (parents.empty() || !repository.entry(parents[0], path).is_file()) return commit;
    commit = parents[0];
  }
}

struct Walk {
  const Snapshot& snapshot;
  const actions::Action& action;
  const git::Id& tip;
  std::map<ProjectPath, Edits> edits;

  std::vector<git::Change> changes(const git::Id& from, const git::Id& to) const {
    std::vector<git::Change> found = changes_for(snapshot, action, from, to);
    std::erase_if(found, [&](const git::Change& change) { return !snapshot.can_set_off(action, to, change); });
    const ProjectPath own = git::path_of_action(action.file);
    const git::Change edit{own, snapshot.repository.entry(from, own), snapshot.repository.entry(to, own)};
    if (edit.before.id != edit.after.id) found.push_back(edit);
    return found;
  }

  // Commits come newest first.
  void note(const git::Id& commit, const git::Change& change) {
    const auto [entry, is_new] = edits.try_emplace(change.path);
    Edits& known = entry->second;
    known.kinds.insert(kind_of(change));
    const git::Id present = is_new ? "" : snapshot.repository.entry(tip, change.path).id;
    if (!is_new && (known.blob == present || change.after.id != present)) return;
    // A run's own save has no maker.
    const ledger::Run* writer = snapshot.writer_at(commit, change);
    const bool is_its_save = writer != nullptr && writer->save == commit && !writer->files.empty();
    known.cause = is_its_save ? writer->files.front().cause : commit;
    known.maker = is_its_save ? writer->files.front().maker : "";
    known.blob = change.after.id;
  }

  void note_merge(const git::Id& commit, const std::vector<git::Id>& parents) {
    for (const git::Change& change : changes(parents[0], commit)) {
      const auto came_from = [&](const git::Id& parent) {
        return snapshot.repository.entry(parent, change.path).id == change.after.id;
      };
      if (std::ranges::none_of(parents, came_from)) note(commit, change);
    }
    for (const git::Id& other : std::span(parents).subspan(1)) {
      const git::Id fork = snapshot.repository.merge_base(parents[0], other);
      std::set<ProjectPath> ours;
      for (const git::Change& change : changes(fork, parents[0])) ours.insert(change.path);
      if (ours.empty()) continue;
      for (const git::Change& change : changes(fork, other)) {
        if (!ours.contains(change.path)) continue;
        // Whoever merged chose the content.
        note(commit, {change.path, change.before, snapshot.repository.entry(commit, change.path)});
        edits[change.path].on_both_sides = true;
      }
    }
  }
};

}  // namespace

bool Snapshot::is_dormant(const std::string& branch) const {
  if (is_foremost(branch)) return false;
  const auto first = ledger.summary().first_tips.find(branch);
  return ledger.is_new() || (first != ledger.summary().first_tips.end() && first->second == tips.of(branch));
}

const ledger::Run* Snapshot::writer_at(const git::Id& commit, const git::Change& change) const {
  if (change.after.is_file()) return ledger.run(ledger.writer_of(change.path, {}, change.after.id));
  const int writer = ledger.writer_of(change.path, {}, change.before.id);
  for (const ledger::BlobOfRun& version : ledger.history(change.path).written | std::views::reverse) {
    if (version.run <= writer) break;
    // A squash hides which version of an output was deleted.
    const bool could_be_it = writer != 0 ? version.blob.starts_with('-') : version.blob == '-' + change.before.id;
    const ledger::Run* deleter = could_be_it ? ledger.run(version.run) : nullptr;
    if (deleter == nullptr) continue;
    const auto [known, is_new] = deletions.try_emplace({commit, version.run, writer});
    if (is_new)
      known->second =
          repository.is_behind(deleter->save, commit) || came_along(*this, *deleter, ledger.run(writer), commit);
    if (known->second) return deleter;
  }
  return nullptr;
}

bool Snapshot::can_set_off(const actions::Action& action, const git::Id& commit, const git::Change& change) const {
  const ledger::Run* writer = writer_at(commit, change);
  return writer == nullptr || action.heeds(writer->action_file);
}

Baseline baseline_of(const Snapshot& snapshot, const std::string& branch, const std::string& action_file) {
  const git::Id tip = snapshot.tips.of(branch);
  const ledger::Progress* own = progress_of(snapshot, branch, action_file);
  Baseline baseline;
  if (own != nullptr) baseline.waiting = own->waiting;

  if (is_usable(snapshot, own)) {
    baseline.handled = own->handled;
    baseline.fork = snapshot.repository.merge_base(own->handled, tip);
    baseline.owes_older_files = own->owes_older_files;
  } else if (snapshot.is_dormant(branch)) {
    const git::Id fork = snapshot.repository.merge_base(snapshot.tips.of(snapshot.tips.default_branch), tip);
    baseline.origin = Baseline::Origin::dormant;
    baseline.handled = baseline.fork = fork.empty() ? tip : fork;
    baseline.owes_older_files = true;
  } else if (borrow(snapshot, tip, action_file, baseline)) {
    baseline.origin = Baseline::Origin::borrowed;
  } else {
    baseline.origin = Baseline::Origin::new_action;
    baseline.handled = baseline.fork = first_commit_with(snapshot.repository, tip, git::path_of_action(action_file));
    baseline.owes_older_files = true;
  }
  return baseline;
}

actions::Kind kind_of(const git::Change& change) {
  if (!change.after.is_file()) return actions::Kind::deleted;
  return change.before.is_file() ? actions::Kind::changed : actions::Kind::added;
}

std::vector<git::Change> changes_for(const Snapshot& snapshot, const actions::Action& action, const git::Id& from,
                                     const git::Id& to) {
  const actions::GlobList read = action.built_in_steps().empty() ? actions::GlobList() : action.read;
  auto changes = snapshot.repository.changes(from, to, [&](std::string_view folder) {
    return action.paths.may_match_below(folder) || action.write.may_match_below(folder) || read.may_match_below(folder);
  });
  std::erase_if(changes, [&](const git::Change& change) {
    return !action.watches(change.path) && !read.matches(change.path) && !action.may_write(change.path);
  });
  return changes;
}

std::map<ProjectPath, Edits> edits_between(const Snapshot& snapshot, const actions::Action& action, const git::Id& base,
                                           const git::Id& tip) {
  if (base == tip) return {};
  Walk walk{snapshot, action, tip};
  for (const git::Id& commit : snapshot.repository.commits_between(base, tip)) {
    const std::vector<git::Id> parents = snapshot.repository.facts(commit).parents;
    if (parents.size() > 1) {
      walk.note_merge(commit, parents);
      continue;
    }
    for (const git::Change& change : walk.changes(parents.empty() ? git::Id{} : parents[0], commit))
      walk.note(commit, change);
  }
  return std::move(walk.edits);
}

}  // namespace runner::scheduling
