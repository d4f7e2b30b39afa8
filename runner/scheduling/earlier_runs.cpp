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

}  // namespace

EarlierRuns::EarlierRuns(const View& view, const actions::Action& action, git::Id tip)
    : view_(view),
      action_file_(action.file),
      former_file_(former_name(view.repository, tip, action.file)),
      settings_(action.built_in_settings()),
      tip_(std::move(tip)) {}

bool EarlierRuns::is_ours(const ledger::Run& run) const {
  return (run.action_file == action_file_ || run.action_file == former_file_) && run.settings == settings_;
}

bool EarlierRuns::any(const std::string& path, const git::Id& blob,
                      const std::function<bool(const ledger::Run&)>& test) const {
  return std::ranges::any_of(view_.ledger.history(path).taken | std::views::reverse, [&](const auto& version) {
    const ledger::Run* run = version.blob == blob ? view_.ledger.run(version.run) : nullptr;
    return run != nullptr && is_ours(*run) && test(*run);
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

bool EarlierRuns::holds_outputs(const git::Id& commit, const ledger::Run& run, const std::string& path) {
  const auto [known, is_new] = later_runs_.try_emplace({commit, run.number});
  if (is_new && !run.outputs.empty()) {
    std::set<int> later_runs;
    const auto is_traced = [&](const ledger::Output& output) { return trace_back(commit, output, later_runs); };
    if (std::ranges::all_of(run.outputs, is_traced)) known->second = std::move(later_runs);
  }
  const std::optional<std::set<int>>& later_runs = known->second;
  return later_runs && std::ranges::none_of(view_.ledger.history(path).taken,
                                            [&](const auto& version) { return later_runs->contains(version.run); });
}

bool EarlierRuns::outputs_are_here(const std::string& path, const git::Id& blob) {
  return any(path, blob, [&](const ledger::Run& run) { return holds_outputs(tip_, run, path); });
}

bool EarlierRuns::outputs_came_along(const std::string& path, const git::Id& blob, const git::Id& before) {
  return any(path, blob, [&](const ledger::Run& run) {
    return holds_outputs(tip_, run, path) && !holds_outputs(before, run, path);
  });
}

bool EarlierRuns::is_settled(const std::string& path, const git::Id& blob) {
  return any(path, blob, [&](const ledger::Run& run) {
    const auto [behind, is_new] = is_behind_.try_emplace(run.number);
    if (is_new) behind->second = view_.repository.is_behind(run.save.empty() ? run.commit : run.save, tip_);
    return behind->second || holds_outputs(tip_, run, path);
  });
}

}  // namespace runner::scheduling
