#include "runner/scheduling/holdings.hpp"

#include <algorithm>
#include <limits>

namespace runner::scheduling {

bool Holdings::trace_back(const git::Id& commit, const ledger::Output& output, std::set<int>& later_runs) const {
  git::Id blob = view_.repository.entry(commit, output.path).id;
  for (int newer = std::numeric_limits<int>::max(); blob != output.after;) {
    const ledger::Run* writer = view_.ledger.run(view_.ledger.writer_of(output.path, output.after, blob));
    if (writer == nullptr || writer->number >= newer || !is_ours_(*writer)) return false;
    const ledger::Output* rewrite = writer->output(output.path);
    if (rewrite == nullptr) return false;
    newer = *later_runs.insert(writer->number).first;
    blob = rewrite->before;
  }
  return true;
}

std::set<const ledger::Run*> Holdings::deleters_after(const ledger::Run& run) const {
  std::set<const ledger::Run*> deleters;
  for (const ledger::DueFile& file : run.files) {
    for (const auto& [blob, number] : view_.ledger.history(file.path).taken) {
      const ledger::Run* later = blob.empty() && number > run.number ? view_.ledger.run(number) : nullptr;
      if (later != nullptr && is_ours_(*later) && view_.repository.has_commit(later->commit)) deleters.insert(later);
    }
  }
  return deleters;
}

std::optional<std::set<int>> Holdings::later_runs_at(const git::Id& commit, const ledger::Run& run) const {
  std::set<int> later_runs;
  std::optional<std::set<const ledger::Run*>> deleters;
  bool holds_any = false;
  for (const ledger::Output& output : run.outputs) {
    if (trace_back(commit, output, later_runs)) {
      holds_any = true;
      continue;
    }
    // People delete or rename a file together with its outputs, which leaves the run for that nothing to do.
    if (view_.repository.entry(commit, output.path).is_file()) return std::nullopt;
    if (!deleters) deleters = deleters_after(run);
    const auto deleter = std::ranges::find_if(*deleters, [&](const ledger::Run* later) {
      return !view_.repository.entry(later->commit, output.path).is_file() &&
             view_.repository.is_behind(run.save, later->commit);
    });
    if (deleter == deleters->end()) return std::nullopt;
    later_runs.insert((*deleter)->number);
  }
  return holds_any ? std::optional(std::move(later_runs)) : std::nullopt;
}

bool Holdings::holds_changes(const git::Id& commit, const ledger::Run& run, const std::string& path) {
  const auto [known, is_new] = later_runs_.try_emplace({commit, run.number});
  if (is_new) known->second = later_runs_at(commit, run);
  const std::optional<std::set<int>>& later_runs = known->second;
  return later_runs && std::ranges::none_of(view_.ledger.history(path).taken,
                                            [&](const auto& version) { return later_runs->contains(version.run); });
}

bool Holdings::holds_the_rest(const git::Id& commit, const ledger::Run& run, const std::string& path) {
  const auto [files, is_new] = with_other_outputs_.try_emplace({commit, run.number});
  if (is_new && view_.repository.has_commit(run.commit)) {
    std::set<const Owners::Paths*> groups;
    const auto enter = [&](std::string_view folder) { return action_.write.may_match_below(folder); };
    for (const git::Change& change : view_.repository.changes(run.commit, commit, enter)) {
      if (run.output(change.path) != nullptr || (change.after.is_file() && view_.writer_of(change) == 0)) continue;
      const Owners::Paths& owners = owners_.of(change.path);
      if (groups.insert(&owners).second) files->second.insert(owners.begin(), owners.end());
    }
  }
  return !files->second.contains(path);
}

bool Holdings::has_output_for(const ledger::Run& run, const std::string& path) {
  const auto [files, is_new] = sole_owners_.try_emplace(run.number);
  if (is_new) {
    for (const ledger::Output& output : run.outputs) {
      if (const Owners::Paths& owners = owners_.of(output.path); owners.size() == 1)
        files->second.insert(*owners.begin());
    }
  }
  return files->second.contains(path);
}

}  // namespace runner::scheduling
