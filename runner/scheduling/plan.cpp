
#include "runner/scheduling/plan.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace runner::scheduling {
namespace {

using ledger::DueFile;

std::set<std::string_view> paths_of(const std::vector<DueFile>& files) {
  std::set<std::string_view> paths;
  for (const DueFile& file : files) paths.insert(file.path);
  return paths;
}

int first_overlap(const ledger::Run& run, const std::vector<ledger::Run>& open_runs) {
  const auto paths = paths_of(run.files);
  for (const ledger::Run& other : open_runs) {
    if (other.status != ledger::Status::running || other.branch != run.branch) continue;
    if (std::ranges::any_of(other.files, [&](const DueFile& file) { return paths.contains(file.path); })) {
      return other.number;
    }
  }
  return 0;
}

// This machine's files come first, under an empty key. Other machines are told apart by their saves' authors.
std::map<std::pair<std::string, int>, std::vector<DueFile>> by_maker_and_share(
    const Snapshot& snapshot, const std::vector<DueFile>& files, const std::function<bool(const DueFile&)>& is_ours) {
  std::map<std::pair<std::string, int>, std::vector<DueFile>> groups;
  for (const DueFile& file : files) {
    if (file.failed_in != 0) continue;
    std::string key;
    if (!is_ours(file)) {
      key = "by " + (snapshot.repository.has_commit(file.cause) ? snapshot.repository.facts(file.cause).author.email
                                                                : file.maker);
    }
    groups[{key, file.share}].push_back(file);
  }
  return groups;
}

// Files keep their share, or each claim would divide what the one before had left.
void deal(std::vector<DueFile>& waiting, int split) {
  int dealt = 0;
  for (DueFile& file : waiting) {
    if (split == 1) {
      file.share = 0;
    } else if (file.failed_in == 0 && (file.share < 1 || file.share > split)) {
      file.share = 1 + dealt++ % split;
    }
  }
}

}  // namespace

Plan::Plan(const Snapshot& snapshot, std::string branch)
    : snapshot_(snapshot),
      branch_(std::move(branch)),
      tip_(snapshot.tips.of(branch_)),
      actions_(git::actions_at(snapshot.repository, tip_)) {
  const ledger::BranchProgress& stored = snapshot.ledger.progress(branch_);
  for (const actions::ParsedAction& parsed : actions_) {
    if (parsed.action) {
      if (!parsed.action->runs_on_branch(branch_)) continue;
      progress_[parsed.file] = advance(snapshot, branch_, actions_, *parsed.action);
      deal(progress_[parsed.file].waiting, parsed.action->split);
    } else if (stored.contains(parsed.file)) {
      // It stays where it is, so that what is pushed meanwhile is handled once the file is mended.
      progress_[parsed.file] = stored.at(parsed.file);
    }
  }
}

const actions::Action* Plan::action(const std::string& file) const {
  const auto found = std::ranges::find(actions_, file, &actions::ParsedAction::file);
  return found != actions_.end() && found->action && found->action->runs_on_branch(branch_) ? &*found->action : nullptr;
}

ledger::Run Plan::run_of(const actions::Action& action, std::vector<DueFile> files) const {
  std::erase_if(files, [&](const DueFile& file) { return !can_take(snapshot_, tip_, action, file); });
  std::ranges::sort(files, {}, &DueFile::path);
  files.erase(std::ranges::unique(files, {}, &DueFile::path).begin(), files.end());

  ledger::Run run{.action = action.name, .action_file = action.file, .branch = branch_, .commit = tip_};
  for (DueFile& file : files) {
    const bool present = file.kind != actions::Kind::deleted;
    run.count += action.counts({file.path, file.kind}) ? 1 : 0;
    run.files.push_back({.path = file.path,
                         .kind = file.kind,
                         .cause = file.cause,
                         .maker = file.maker,
                         .blob = present ? snapshot_.repository.entry(tip_, file.path).id : git::Id{},
                         .is_asked = file.is_asked});
  }
  return run;
}

std::vector<QueuedRun> Plan::queue(const IsMaker& is_maker) const {
  std::vector<QueuedRun> queue;
  const std::vector<ledger::Run> open_runs = snapshot_.ledger.open_runs();
  const auto made_here = [&](const DueFile& file) { return is_maker(branch_, file); };

  for (const ledger::Run& asked : open_runs) {
    const actions::Action* asked_action = action(asked.action_file);
    if (asked.status != ledger::Status::queued || asked.branch != branch_ || asked_action == nullptr) continue;
    queue.push_back({run_of(*asked_action, asked.files), *asked_action, std::ranges::any_of(asked.files, made_here)});
    queue.back().run.number = asked.number;
    for (DueFile& file : queue.back().run.files) file.is_asked = true;
  }
  for (const auto& [file, progress] : progress_) {
    const actions::Action* due_action = action(file);
    if (due_action == nullptr) continue;
    const auto is_ours = [&](const DueFile& due) { return due_action->runs_on != "maker" || made_here(due); };
    for (auto& [group, files] : by_maker_and_share(snapshot_, progress.waiting, is_ours)) {
      queue.push_back({run_of(*due_action, std::move(files)), *due_action, group.first.empty()});
    }
  }
  for (QueuedRun& queued : queue) queued.behind = first_overlap(queued.run, open_runs);
  return queue;
}

std::vector<const actions::ParsedAction*> Plan::unreported() const {
  std::vector<const actions::ParsedAction*> broken;
  if (snapshot_.is_dormant(branch_)) return broken;
  for (const actions::ParsedAction& parsed : actions_) {
    if (parsed.action) continue;
    const auto known = progress_.find(parsed.file);
    if (known == progress_.end() ||
        known->second.broken != snapshot_.repository.entry(tip_, git::path_of_action(parsed.file)).id) {
      broken.push_back(&parsed);
    }
  }
  return broken;
}

void Plan::note_reported(const std::string& file) {
  progress_[file].broken = snapshot_.repository.entry(tip_, git::path_of_action(file)).id;
}

void Plan::take(const ledger::Run& run) {
  const auto paths = paths_of(run.files);
  std::erase_if(progress_.at(run.action_file).waiting, [&](const DueFile& file) { return paths.contains(file.path); });
}

void Plan::give_back(const std::string& action_file, std::vector<DueFile> files) {
  const auto progress = progress_.find(action_file);
  if (progress == progress_.end()) return;
  std::vector<DueFile>& waiting = progress->second.waiting;
  const auto newer = paths_of(waiting);
  std::erase_if(files, [&](const DueFile& file) { return newer.contains(file.path); });
  for (const DueFile& file : files) {
    waiting.push_back({.path = file.path,
                       .kind = file.kind,
                       .cause = file.cause,
                       .maker = file.maker,
                       .failed_in = file.failed_in,
                       .is_asked = file.is_asked && file.failed_in == 0});
  }
  std::ranges::sort(waiting, {}, &DueFile::path);
}

void Plan::end(const ledger::Run& run) {
  std::vector<DueFile> unsaved = run.files;
  if (run.status == ledger::Status::superseded) {
    for (DueFile& file : unsaved) file.failed_in = 0;
  } else {
    std::erase_if(unsaved, [](const DueFile& file) { return file.failed_in == 0; });
  }
  unsaved.insert(unsaved.end(), run.postponed.begin(), run.postponed.end());
  give_back(run.action_file, std::move(unsaved));
  if (!run.save.empty() && action(run.action_file) != nullptr) progress_.at(run.action_file).handled = run.save;
}

}  // namespace runner::scheduling
