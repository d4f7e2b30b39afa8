#include "runner/cli/runs_of_push.hpp"

#include <algorithm>

#include "runner/machine/listing.hpp"

namespace runner::cli {
namespace {

// The most runs that can have begun between a push and the first look after it.
constexpr int look_back = 200;

}  // namespace

RunsOfPush::RunsOfPush(machine::Site& site, Pushed pushed) : site_(site), pushed_(std::move(pushed)) {
  first_number_ = site_.ledger().summary().last_run + 1;
  if (pushed_.from == pushed_.to) {
    note_open_runs_made_here();
    return;
  }
  const git::Repository& repository = site_.hub().repository();
  // Someone may have rewound the branch already.
  if (!repository.has_commit(pushed_.to)) return;
  first_number_ = std::max(1, first_number_ - look_back);
  base_ = pushed_.to;
  const git::Id from = pushed_.from.value_or("");
  for (const git::Id& commit : repository.commits_between(from, base_)) causes_.insert(commit);
  for (const git::Change& change : repository.changes(from, base_, [](std::string_view) { return true; })) {
    paths_.insert(change.path);
  }
}

void RunsOfPush::note_open_runs_made_here() {
  const scheduling::IsMaker is_maker = site_.maker_test();
  for (const ledger::Run& run : machine::list_runs(site_, 0)) {
    for (const ledger::DueFile& file : run.files) {
      if (run.branch != pushed_.branch || !is_maker(run.branch, file)) continue;
      causes_.insert(file.cause);
      paths_.insert(file.path);
      if (run.number != 0) first_number_ = std::min(first_number_, run.number);
    }
  }
}

std::vector<ledger::Run> RunsOfPush::list() {
  const ledger::Ledger ledger = site_.ledger();
  std::vector<ledger::Run> runs = machine::list_runs(site_, 0);
  for (int number = first_number_; number <= ledger.summary().last_run; ++number) {
    if (const ledger::Run* run = ledger.run(number); run != nullptr && !run->is_open()) runs.push_back(*run);
  }
  std::ranges::stable_sort(runs, {}, [](const ledger::Run& run) { return std::pair(run.number == 0, run.number); });

  // By action and path. What a later push does to such a file is that push's affair.
  std::set<std::pair<std::string, std::string>> settled;
  std::vector<ledger::Run> ours;
  for (ledger::Run& run : runs) {
    if (run.branch != pushed_.branch) continue;
    if (!base_.empty() && !site_.hub().repository().is_behind(base_, run.commit)) continue;
    // A broken action file shows as a failed run of no files.
    bool is_ours = run.files.empty() && run.status == ledger::Status::failed && run.commit == pushed_.to;
    for (const ledger::DueFile& file : run.files) {
      if (!causes_.contains(file.cause) && !paths_.contains(file.path)) continue;
      if (settled.contains({run.action_file, file.path})) continue;
      is_ours = true;
      // A newer change, with another cause, may take its place.
      paths_.insert(file.path);
      if (!run.is_open() && run.status != ledger::Status::superseded) settled.emplace(run.action_file, file.path);
    }
    if (is_ours) ours.push_back(std::move(run));
  }
  if (!ours.empty() && ours.front().number != 0) first_number_ = ours.front().number;
  return ours;
}

}  // namespace runner::cli
