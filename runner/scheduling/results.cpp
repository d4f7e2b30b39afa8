#include "runner/scheduling/results.hpp"

#include <algorithm>
#include <ranges>

#include "actions/together.hpp"

namespace runner::scheduling {

using enum Results::State::Cause;
using ledger::FileVersion;
using ledger::Result;

Results::Results(const git::Repository& repository, const ledger::Ledger& ledger, const git::Id& commit,
                 const std::string& branch, std::span<const actions::ParsedAction> all, const actions::Action& action)
    : ledger_(ledger), files_(repository, commit), action_(action) {
  for (const actions::ParsedAction& other : all) {
    const bool counts = other.action && other.file != action.file && other.action->runs_on_branch(branch);
    if (counts && !other.action->built_in_steps().empty()) others_.push_back(&*other.action);
  }
}

Results::State Results::state_of(const ProjectPath& source) const {
  const bool is_deleted = !files_.at(source).is_file();
  for (const actions::Action* other : others_) {
    // The first by name keeps the file.
    const auto contested =
        !is_deleted && other->file < action_.file ? contested_output(*other, action_, source) : std::nullopt;
    if (contested) return {conflict, *contested, nullptr, other};
  }
  State nearest;
  if (is_deleted) {
    const std::vector<ProjectPath> left = leftovers(source, {});
    if (left.empty()) return {up_to_date};
    nearest = {output_left, left.front()};
  }
  for (const Result& result : ledger_.history(source).results | std::views::reverse) {
    if (const State state = compare(source, result); state.cause < nearest.cause) nearest = state;
    if (nearest.is_up_to_date()) break;
  }
  return nearest;
}

Results::State Results::compare(const ProjectPath& source, const Result& result) const {
  const git::Entry entry = files_.at(source);
  if (result.source != (entry.is_file() ? entry.id : "")) return {source_changed, source, &result};
  if (result.settings != action_.settings_for(source)) return {settings_changed, source, &result};
  for (const auto& [path, blob] : result.inputs) {
    const git::Entry input = files_.at(files_.spelled(path));
    if (blob != (input.is_file() ? input.id : "")) return {input_changed, path, &result};
  }
  for (const ProjectPath& path : result.refused) {
    if (action_.may_write(path)) return {output_writable, path, &result};
  }
  for (const auto& [path, blob] : result.outputs) {
    if (files_.at(path).id == blob || !action_.may_write(path)) continue;
    // Two chains that share a lesser file must not take turns at it for ever.
    const auto is_sure = [&](const actions::Step* step) {
      return std::ranges::count(step->uses->sure_outputs(source, step->values_for(source)), path) > 0;
    };
    if (!is_anothers(source, path) || std::ranges::any_of(action_.built_in_steps(), is_sure))
      return {output_lacking, path, &result};
  }
  const std::vector<ProjectPath> left = leftovers(source, result);
  return left.empty() ? State{up_to_date, {}, &result} : State{output_left, left.front(), &result};
}

std::vector<ProjectPath> Results::leftovers(const ProjectPath& source, const Result& result) const {
  std::vector<ProjectPath> left;
  for (const ProjectPath& path : git::files_named_like_outputs(files_, action_, source)) {
    const bool is_named = std::ranges::count(result.outputs, path, &FileVersion::path) > 0 ||
                          std::ranges::count(result.inputs, path, &FileVersion::path) > 0 ||
                          std::ranges::count(result.kept, path) > 0;
    if (!is_named && action_.may_write(path) && !is_anothers(source, path)) left.push_back(path);
  }
  return left;
}

bool Results::is_anothers(const ProjectPath& source, const ProjectPath& file) const {
  const FileVersion version{file, files_.at(file).id};
  const auto is_bystander = [&](const Result& result) {
    const auto other = std::ranges::find(others_, result.action_file, &actions::Action::file);
    return other != others_.end() && (*other)->has_source(source) &&
           (*other)->settings_for(source) != action_.settings_for(source) &&
           !contested_output(**other, action_, source);
  };
  return std::ranges::any_of(ledger_.history(file).side_file_of, [&](const ProjectPath& user) {
    return files_.at(user).is_file() && std::ranges::any_of(ledger_.history(user).results, [&](const Result& result) {
             return result.has_output(version) && (user != source || is_bystander(result));
           });
  });
}

std::optional<std::vector<git::Edit>> Results::edits_to_reuse(const ProjectPath& source, const Result& result) const {
  std::vector<git::Edit> edits;
  for (const auto& [path, blob] : result.outputs) {
    if (action_.may_write(path)) {
      edits.push_back({path, {blob, git::Mode::file}});
    } else if (files_.at(path).id != blob) {
      return std::nullopt;
    }
  }
  for (const ProjectPath& path : leftovers(source, result)) {
    // One of another format may be meant to stay.
    const auto is_alike = [&](const FileVersion& output) {
      return output.path.on_disk().extension() == path.on_disk().extension();
    };
    if (std::ranges::none_of(result.outputs, is_alike)) return std::nullopt;
    edits.push_back({path, {}});
  }
  const auto is_ours_to_make = [&](const git::Edit& edit) {
    const git::Entry present = files_.at(edit.path);
    const auto made_it = [&](const Result& earlier) { return earlier.has_output({edit.path, present.id}); };
    return present.id.empty() || present.id == edit.entry.id ||
           (std::ranges::any_of(ledger_.history(source).results, made_it) &&
            ledger_.writer_of(edit.path, {}, present.id) != 0 && !is_anothers(source, edit.path));
  };
  return result.is_reusable && std::ranges::all_of(edits, is_ours_to_make) ? std::optional(edits) : std::nullopt;
}

Result Results::record(const steps::FileResult& made, const std::map<ProjectPath, git::Entry>& saved) const {
  const auto version_of = [&](const ProjectPath& path) {
    const auto change = saved.find(path);
    const git::Entry entry = change != saved.end() ? change->second : files_.at(path);
    return FileVersion{path, entry.is_file() ? entry.id : ""};
  };
  Result result{.settings = action_.settings_for(made.path),
                .source = version_of(made.path).blob,
                .refused = made.refused,
                .action_file = action_.file,
                .is_reusable = !action_.has_script() && !made.is_deleted,
                .warning = made.warning,
                .scores = made.scores};
  std::set<ProjectPath> others = git::files_named_like_outputs(files_, action_, made.path);
  for (const ProjectPath& path : std::set(made.outputs.begin(), made.outputs.end())) {
    if (!action_.may_make(made.path, path)) continue;
    if (!action_.may_write(path)) result.refused.push_back(path);
    if (action_.may_write(path) && !version_of(path).blob.empty()) result.outputs.push_back(version_of(path));
    others.erase(path);
  }
  for (const ProjectPath& path : made.inputs) {
    result.inputs.push_back(version_of(path));
    others.erase(path);
  }
  std::ranges::copy_if(others, std::back_inserter(result.kept),
                       [&](const ProjectPath& path) { return !version_of(path).blob.empty(); });
  std::ranges::sort(result.refused);
  result.refused.erase(std::ranges::unique(result.refused).begin(), result.refused.end());
  return result;
}

}  // namespace runner::scheduling
