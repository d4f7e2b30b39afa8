// The part of Ledger that keeps it small. docs/ledger.md states the rule.
#include <algorithm>
#include <ranges>
#include <utility>

#include "runner/ledger/format.hpp"
#include "runner/ledger/ledger.hpp"

namespace runner::ledger {
namespace {

constexpr std::size_t versions_per_file = 200;
constexpr std::ptrdiff_t results_per_file = 20;

std::vector<git::Change> files_below(const git::Repository& repository, const git::Id& commit, std::string_view top) {
  auto files = repository.changes({}, commit, [&](std::string_view folder) { return folder.starts_with(top); });
  std::erase_if(files, [&](const git::Change& file) { return !file.path.is_within(top); });
  return files;
}

bool do_the_same_work(const Run* one, const Run* other) {
  return one == nullptr || (other != nullptr && one->action_file == other->action_file);
}

// What deciding on due files asks of a run.
Run essence_of(const Run& run) {
  Run essence{.number = run.number,
              .status = run.status,
              .action_file = run.action_file,

              .commit = run.commit,
              .save = run.save,
              .files = run.files,
              .outputs = run.outputs,
              .rewritten = run.rewritten};
  for (DueFile& file : essence.files) {
    file.cause.clear();
  }
  return essence;
}

}  // namespace

bool Ledger::is_pruned(int number) const {
  return number > 0 && number <= summary_.pruned && !std::ranges::binary_search(summary_.spared, number);
}

int Ledger::listed_from(int number) const {
  if (!is_pruned(number)) return std::clamp(number, 0, std::max(0, summary_.last_run));
  const auto later = std::ranges::upper_bound(summary_.spared, number);
  return later == summary_.spared.begin() ? 0 : *std::prev(later);
}

void Ledger::prune(const git::Tips& tips) {
  upgrade();
  prune_branches(tips);
  for (const ProjectPath& path : std::exchange(grown_, {})) {
    FileHistory& history = edit_history(path);
    trim(history.taken, path, tips);
    trim(history.written, path, tips);
    trim(history.results, tips);
  }
  if (summary_.commits >= commits_per_history && summary_.last_run > listed_runs) prune_runs();
}

void Ledger::prune_branches(const git::Tips& tips) {
  if (is_new()) summary_.first_tips = tips.branches;
  std::erase_if(summary_.first_tips, [&](const auto& first) { return tips.of(first.first) != first.second; });
  for (const std::string& branch : branches()) {
    if (tips.of(branch).empty()) put_progress(branch, {});
  }
}

void Ledger::trim(std::vector<BlobOfRun>& versions, const ProjectPath& path, const git::Tips& tips) const {
  if (versions.size() <= versions_per_file) return;
  std::set<git::Id> at_tips;
  for (const git::Id& tip : tips.branches | std::views::values) at_tips.insert(repository_.entry(tip, path).id);
  for (auto old = versions.begin(); versions.end() - old > std::ptrdiff_t{versions_per_file};) {
    const auto repeats_it = [&](const BlobOfRun& later) {
      return later.blob == old->blob && do_the_same_work(run(old->run), run(later.run));
    };
    const bool is_needed = at_tips.contains(old->blob) && std::none_of(old + 1, versions.end(), repeats_it);
    old = is_needed ? old + 1 : versions.erase(old);
  }
}

void Ledger::trim(std::vector<Result>& results, const git::Tips& tips) const {
  for (auto old = results.begin(); results.end() - old > results_per_file;) {
    const auto has_its_outputs = [&](const git::Id& tip) {
      return std::ranges::all_of(old->outputs, [&](const FileVersion& output) {
        return repository_.entry(tip, output.path).id == output.blob;
      });
    };
    const auto repeats_it = [&](const Result& later) {
      return later.outputs == old->outputs && later.action_file == old->action_file;
    };
    const bool is_needed = std::ranges::any_of(tips.branches | std::views::values, has_its_outputs) &&
                           std::none_of(old + 1, results.end(), repeats_it);
    old = is_needed ? old + 1 : results.erase(old);
  }
}

// `candidates` are the runs that have been listed so far, in order.
std::set<int> Ledger::unfinished_business(const std::vector<int>& candidates) const {
  std::set<int> runs(summary_.open_runs.begin(), summary_.open_runs.end());
  std::set<std::pair<std::string, std::string>> broken;
  for (const std::string& branch : branches()) {
    for (const auto& [action_file, state] : progress(branch)) {
      if (!state.broken.empty()) broken.emplace(branch, action_file);
      for (const DueFile& file : state.waiting) runs.insert(file.failed_in);
    }
  }
  for (const int number : candidates | std::views::reverse) {
    const Run* report = broken.empty() ? nullptr : run(number);
    if (report != nullptr && report->files.empty() && broken.erase({report->branch, report->action_file}) > 0) {
      runs.insert(number);
    }
  }
  return runs;
}

std::set<int> Ledger::runs_in_histories() const {
  for (const git::Change& file : files_below(repository_, commit_, "files")) load_histories(file.path.str());
  std::set<int> runs;
  for (const FileHistories& histories : histories_ | std::views::values) {
    for (const FileHistory& history : histories | std::views::values) {
      for (const BlobOfRun& version : history.taken) runs.insert(version.run);
      for (const BlobOfRun& version : history.written) runs.insert(version.run);
    }
  }
  return runs;
}

void Ledger::prune_runs() {
  std::set<int> stored;
  for (const git::Change& file : files_below(repository_, commit_, "runs")) stored.insert(run_of_file(file.path));
  std::vector<int> listed;
  std::ranges::copy_if(stored, std::back_inserter(listed), [&](int number) { return !is_pruned(number); });
  const std::set<int> unfinished = unfinished_business(listed);
  const std::set<int> consulted = runs_in_histories();

  summary_.pruned = std::max(summary_.pruned, summary_.last_run - listed_runs);
  summary_.spared.clear();
  for (const int number : stored) {
    if (number <= 0 || number > summary_.pruned) continue;
    const std::string file = run_file(number, json_ending);
    const bool was_listed = std::ranges::binary_search(listed, number);
    // A run that ends in this very commit is yet to be seen by whoever waits for it.
    if (was_listed && (unfinished.contains(number) || edited_.contains(file))) {
      summary_.spared.push_back(number);
      continue;
    }
    removed_.insert(run_file(number, log_ending));
    if (!consulted.contains(number)) {
      removed_.insert(file);
    } else if (const Run* whole = was_listed ? run(number) : nullptr) {
      runs_[file] = essence_of(*whole);
      edited_.insert(file);
    }
  }
}

}  // namespace runner::ledger
