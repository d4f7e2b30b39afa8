#include "runner/scheduling/earlier_runs.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "runner/scheduling/action_source.hpp"

namespace runner::scheduling {
namespace {

// `file` itself where its other spelling is an action of its own.
std::string former_name(const git::Repository& repository, const git::Id& tip, const std::string& file) {
  const std::string other = file.substr(0, file.rfind('.')) + (file.ends_with(".yml") ? ".yaml" : ".yml");
  return repository.entry(tip, path_of_action(other)).is_file() ? file : other;
}

// The commit that has the run's outputs. None where they had reached its branch by other ways.
git::Id result_of(const ledger::Run& run) {
  return run.outputs.empty() ? run.commit : run.save;
}

}  // namespace

EarlierRuns::EarlierRuns(const View& view, const actions::Action& action, git::Id tip, Owners& owners)
    : view_(view),
      action_(action),
      former_file_(former_name(view.repository, tip, action.file)),
      settings_(action.built_in_settings()),
      tip_(std::move(tip)),
      owners_(owners) {}

bool EarlierRuns::is_ours(const ledger::Run& run) const {
  return (run.action_file == action_.file || run.action_file == former_file_) && run.settings == settings_;
}

bool EarlierRuns::fits(const ledger::Run& run, const std::string& path) const {
  if (!is_ours(run)) return false;
  const ledger::DueFile* file = run.file(path);
  return file == nullptr || std::ranges::none_of(file->side_files, [&](const std::string& side_file) {
           if (!action_.watches(side_file) || !view_.repository.has_commit(run.commit)) return false;
           const git::Change since{side_file, view_.repository.entry(run.commit, side_file),
                                   view_.repository.entry(tip_, side_file)};
           return since.before.id != since.after.id && view_.writer_of(since) == 0;
         });
}

bool EarlierRuns::any(const std::string& path, const git::Id& blob,
                      const std::function<bool(const ledger::Run&)>& test) const {
  return std::ranges::any_of(view_.ledger.history(path).taken | std::views::reverse, [&](const auto& version) {
    const ledger::Run* run = version.blob == blob ? view_.ledger.run(version.run) : nullptr;
    return run != nullptr && fits(*run, path) && test(*run);
  });
}

bool EarlierRuns::trace_back(const git::Id& commit, const ledger::Output& output, std::set<int>& later_runs) const {
  git::Id blob = view_.repository.entry(commit, output.path).id;
  for (int newer = std::numeric_limits<int>::max(); blob != output.after;) {
    const ledger::Run* writer = view_.ledger.run(view_.ledger.writer_of(output.path, output.after, blob));
    if (writer == nullptr || writer->number >= newer || !is_ours(*writer)) return false;
    const auto rewrite = std::ranges::find(writer->outputs, output.path, &ledger::Output::path);
    if (rewrite == writer->outputs.end()) return false;
    newer = *later_runs.insert(writer->number).first;
    blob = rewrite->before;
  }
  return true;
}

// A run records only what it changed. What it found right already is in its commit.
Owners::Paths EarlierRuns::files_with_other_outputs(const git::Id& commit, const ledger::Run& run) {
  Owners::Paths files;
  if (!view_.repository.has_commit(run.commit)) return files;
  std::set<std::string_view> written;
  for (const ledger::Output& output : run.outputs) written.insert(output.path);
  std::set<const Owners::Paths*> groups;
  const auto enter = [&](std::string_view folder) { return action_.write.may_match_below(folder); };
  for (const git::Change& change : view_.repository.changes(run.commit, commit, enter)) {
    if (written.contains(change.path) || (change.after.is_file() && view_.writer_of(change) == 0)) continue;
    const Owners::Paths& owners = owners_.of(change.path);
    if (groups.insert(&owners).second) files.insert(owners.begin(), owners.end());
  }
  return files;
}

bool EarlierRuns::holds_outputs(const git::Id& commit, const ledger::Run& run, const std::string& path) {
  const auto [known, is_new] = holdings_.try_emplace({commit, run.number});
  std::optional<Holding>& holding = known->second;
  if (is_new && !run.outputs.empty()) {
    std::set<int> later_runs;
    const auto is_traced = [&](const ledger::Output& output) { return trace_back(commit, output, later_runs); };
    if (std::ranges::all_of(run.outputs, is_traced))
      holding = {std::move(later_runs), files_with_other_outputs(commit, run)};
  }
  const auto is_later = [&](const ledger::BlobOfRun& version) { return holding->later_runs.contains(version.run); };
  return holding && !holding->exceptions.contains(path) &&
         std::ranges::none_of(view_.ledger.history(path).taken, is_later);
}

bool EarlierRuns::outputs_are_here(const std::string& path, const git::Id& blob) {
  return any(path, blob, [&](const ledger::Run& run) { return holds_outputs(tip_, run, path); });
}

bool EarlierRuns::outputs_came_along(const std::string& path, const git::Id& blob, const git::Id& before) {
  return any(path, blob, [&](const ledger::Run& run) {
    return holds_outputs(tip_, run, path) && !holds_outputs(before, run, path);
  });
}

const EarlierRuns::Standing& EarlierRuns::standing_of(const ledger::Run& run) {
  const auto [known, is_new] = standings_.try_emplace(run.number);
  Standing& standing = known->second;
  if (!is_new) return standing;
  standing.is_behind = view_.repository.is_behind(result_of(run), tip_);
  for (const ledger::Output& output : run.outputs) {
    const git::Change since{output.path, {output.after}, view_.repository.entry(tip_, output.path)};
    if (since.after.id == output.after) {
      standing.has_output_here = true;
    } else {
      standing.replaced_by.insert(view_.likely_writer_of(since));
    }
  }
  return standing;
}

bool EarlierRuns::has_overruled(const ledger::Run& other, const ledger::Run& run) {
  if (standing_of(run).replaced_by.contains(other.number)) return true;
  const Standing& standing = standing_of(other);
  if (other.number > run.number) return standing.is_behind || standing.has_output_here;
  return standing.has_output_here && !view_.repository.is_behind(result_of(other), run.commit);
}

bool EarlierRuns::is_last_word(const ledger::Run& run, const std::string& path, const git::Id& blob) {
  const auto overrules_it = [&](const ledger::BlobOfRun& version) {
    const ledger::Run* other = view_.ledger.run(version.run);
    if (other == nullptr || other->action_file != run.action_file) return false;
    const bool did_the_same = version.blob == blob && fits(*other, path);
    return !did_the_same && has_overruled(*other, run);
  };
  return standing_of(run).is_behind && std::ranges::none_of(view_.ledger.history(path).taken, overrules_it);
}

bool EarlierRuns::has_left_outputs(const std::string& path) {
  for (const ledger::BlobOfRun& version : view_.ledger.history(path).taken | std::views::reverse) {
    const ledger::Run* run = view_.ledger.run(version.run);
    if (run == nullptr || run->action_file != action_.file) continue;
    if (standing_of(*run).is_behind || holds_outputs(tip_, *run, path)) return !version.blob.empty();
  }
  return false;
}

bool EarlierRuns::is_settled(const std::string& path, const git::Id& blob) {
  return any(path, blob, [&](const ledger::Run& run) { return is_last_word(run, path, blob); }) ||
         outputs_are_here(path, blob);
}

}  // namespace runner::scheduling
