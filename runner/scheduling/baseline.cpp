#include "runner/scheduling/baseline.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "runner/scheduling/action_source.hpp"

namespace runner::scheduling {
namespace {

const ledger::Progress* progress_of(const View& view, const std::string& branch, const std::string& action_file) {
  const ledger::BranchProgress& all = view.ledger.progress(branch);
  const auto found = all.find(action_file);
  return found != all.end() ? &found->second : nullptr;
}

// A force push can take the handled commit out of the hub.
bool is_usable(const View& view, const ledger::Progress* progress) {
  return progress != nullptr && view.repository.has_commit(progress->handled);
}

// Returns false where no related branch has met the action.
bool borrow(const View& view, const git::Id& tip, const std::string& action_file, Baseline& baseline) {
  const auto progress = [&](const std::string& branch) { return progress_of(view, branch, action_file); };
  std::vector<std::string> others = view.ledger.branches();
  std::erase_if(others, [&](const std::string& other) {
    return !is_usable(view, progress(other)) || progress(other)->owes_older_files;
  });
  std::ranges::stable_partition(others, [&](const std::string& other) { return other == view.tips.default_branch; });

  std::vector<git::Id> handled(others.size());
  std::ranges::transform(others, handled.begin(), [&](const std::string& other) { return progress(other)->handled; });
  const git::Id fork = view.repository.nearest_fork(tip, handled);
  const auto lender = std::ranges::find_if(
      others, [&](const std::string& other) { return view.repository.is_behind(fork, progress(other)->handled); });
  if (lender == others.end()) return false;

  baseline.handled = progress(*lender)->handled;
  baseline.fork = fork;
  baseline.borrowed = progress(*lender)->waiting;
  for (const ledger::Run& run : view.ledger.open_runs()) {
    if (run.branch != *lender || run.action_file != action_file) continue;
    baseline.borrowed.insert(baseline.borrowed.end(), run.files.begin(), run.files.end());
  }
  return true;
}

git::Id first_commit_with(const git::Repository& repository, git::Id commit, const std::string& path) {
  for (;;) {
    const std::vector<git::Id> parents = repository.facts(commit).parents;
    if (parents.empty() || !repository.entry(parents[0], path).is_file()) return commit;
    commit = parents[0];
  }
}

}  // namespace

Baseline baseline_of(const View& view, const std::string& branch, const std::string& action_file) {
  const git::Id tip = view.tips.of(branch);
  const ledger::Progress* own = progress_of(view, branch, action_file);
  Baseline baseline;
  if (own != nullptr) baseline.waiting = own->waiting;

  if (is_usable(view, own)) {
    baseline.handled = own->handled;
    baseline.fork = view.repository.merge_base(own->handled, tip);
    baseline.owes_older_files = own->owes_older_files;
  } else if (view.is_dormant(branch)) {
    const git::Id fork = view.repository.merge_base(view.tips.of(view.tips.default_branch), tip);
    baseline.origin = Baseline::Origin::dormant;
    baseline.handled = baseline.fork = fork.empty() ? tip : fork;
    baseline.owes_older_files = true;
  } else if (borrow(view, tip, action_file, baseline)) {
    baseline.origin = Baseline::Origin::borrowed;
  } else {
    baseline.origin = Baseline::Origin::new_action;
    baseline.handled = baseline.fork = first_commit_with(view.repository, tip, path_of_action(action_file));
    baseline.owes_older_files = true;
  }
  return baseline;
}

}  // namespace runner::scheduling
