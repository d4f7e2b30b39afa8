#include "runner/scheduling/earlier_runs.hpp"

#include <algorithm>
#include <ranges>

namespace runner::scheduling {

EarlierRuns::EarlierRuns(const View& view, const actions::Action& action, git::Id tip)
    : view_(view), action_file_(action.file), settings_(action.built_in_settings()), tip_(std::move(tip)) {}

bool EarlierRuns::any(const std::string& path, const git::Id& blob,
                      const std::function<bool(const ledger::Run&)>& test) const {
  return std::ranges::any_of(view_.ledger.history(path).taken | std::views::reverse, [&](const auto& version) {
    const ledger::Run* run = version.blob == blob ? view_.ledger.run(version.run) : nullptr;
    return run != nullptr && run->action_file == action_file_ && run->settings == settings_ && test(*run);
  });
}

bool EarlierRuns::holds_outputs(const git::Id& commit, const ledger::Run& run) {
  const auto [known, is_new] = holds_outputs_.try_emplace({commit, run.number});
  if (is_new) {
    known->second = !run.outputs.empty() && std::ranges::all_of(run.outputs, [&](const ledger::Output& output) {
      return view_.repository.entry(commit, output.path).id == output.after;
    });
  }
  return known->second;
}

bool EarlierRuns::outputs_are_here(const std::string& path, const git::Id& blob) {
  return any(path, blob, [&](const ledger::Run& run) { return holds_outputs(tip_, run); });
}

bool EarlierRuns::outputs_came_along(const std::string& path, const git::Id& blob, const git::Id& before) {
  return any(path, blob,
             [&](const ledger::Run& run) { return holds_outputs(tip_, run) && !holds_outputs(before, run); });
}

bool EarlierRuns::is_settled(const std::string& path, const git::Id& blob) {
  return any(path, blob, [&](const ledger::Run& run) {
    const auto [behind, is_new] = is_behind_.try_emplace(run.number);
    if (is_new) behind->second = view_.repository.is_behind(run.save.empty() ? run.commit : run.save, tip_);
    return behind->second || holds_outputs(tip_, run);
  });
}

}  // namespace runner::scheduling
