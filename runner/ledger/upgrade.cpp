// From format 1, which recorded no results. There, a file that was not waiting on a branch had its outputs at the
// commit that the branch had handled, so each such commit gives one. Reading works that out for the files that are
// asked about, and the first write stores it for all.
#include <algorithm>

#include "runner/git/actions.hpp"
#include "runner/ledger/ledger.hpp"

namespace runner::ledger {
namespace {

// `read` is the commit whose side files went into those of `files`.
Result result_at(const git::Files& files, const git::Files& read, const actions::Action& action, const Run& run,
                 const DueFile& source) {
  Result result{.settings = action.settings_for(source.path),
                .source = source.blob,
                .action_file = action.file,
                .run = run.number};
  // A run named a mesh's levels among its side files.
  const std::set<ProjectPath> named = git::files_named_like_outputs(files, action, source.path);
  for (const ProjectPath& path : named) {
    if (std::ranges::count(source.side_files, path) > 0 || run.output(path) != nullptr) {
      result.outputs.push_back({path, files.at(path).id});
    } else {
      result.kept.push_back(path);
    }
  }
  for (const ProjectPath& path : source.side_files) {
    if (!action.may_make(source.path, path)) result.inputs.push_back({path, read.at(read.spelled(path)).id});
  }
  return result;
}

}  // namespace

void Ledger::note_handled_commits() {
  const std::vector<Run> open = open_runs();
  for (const std::string& branch : branches()) {
    for (const auto& [action_file, state] : progress(branch)) {
      if (!repository_.has_commit(state.handled) || state.owes_older_files) continue;
      auto action = git::action_at(repository_, state.handled, action_file);
      if (!action || action->built_in_steps().empty()) continue;
      Handled& handled = handled_.emplace_back(state.handled, std::move(*action));
      for (const DueFile& file : state.waiting) handled.unfinished.insert(file.path);
      for (const Run& run : open) {
        if (run.branch != branch || run.action_file != action_file) continue;
        for (const DueFile& file : run.files) handled.unfinished.insert(file.path);
      }
    }
  }
}

FileHistories& Ledger::load_histories(const std::string& file) const {
  const bool is_old = summary_.version == 1 && !histories_.contains(file);
  FileHistories& histories = load(histories_, file);
  if (is_old) add_results(histories);
  return histories;
}

void Ledger::add_results(FileHistories& histories) const {
  for (const auto& [commit, action, unfinished] : handled_) {
    const git::Files files(repository_, commit);
    const auto is_ours = [&](const Run& one) {
      return actions::stem_of(one.action_file) == actions::stem_of(action.file);
    };
    for (auto& [path, history] : histories) {
      if (history.taken.empty() || unfinished.contains(path) || !action.has_source(path)) continue;
      const git::Id blob = files.at(path).id;
      const auto made_it =
          std::ranges::find_if(history.taken.rbegin(), history.taken.rend(), [&](const BlobOfRun& version) {
            const Run* one = !blob.empty() && version.blob == blob ? run(version.run) : nullptr;
            return one != nullptr && is_ours(*one) && one->file(path) != nullptr;
          });
      if (made_it == history.taken.rend()) continue;
      const Run& taker = *run(made_it->run);
      // Format 1 missed a change to a side file outside `paths`, and let a second action overwrite the outputs.
      const git::Files read(repository_, repository_.is_behind(taker.save, commit) ? taker.commit : commit);
      Result result = result_at(files, read, action, taker, *taker.file(path));
      const auto is_overwritten = [&](const FileVersion& output) {
        const Output* own = taker.output(output.path);
        if (own == nullptr || own->after == output.blob || !histories.contains(output.path)) return false;
        return std::ranges::any_of(histories.at(output.path).written, [&](const BlobOfRun& version) {
          return version.blob == output.blob && run(version.run) != nullptr && !is_ours(*run(version.run));
        });
      };
      if (std::ranges::any_of(result.outputs, is_overwritten)) continue;
      const auto is_same = [&](const Result& other) {
        return std::tie(other.settings, other.source, other.inputs, other.outputs) ==
               std::tie(result.settings, result.source, result.inputs, result.outputs);
      };
      if (std::ranges::none_of(history.results, is_same)) history.results.push_back(std::move(result));
    }
  }
}

void Ledger::upgrade() {
  if (summary_.version == format_version) return;
  for (const git::Change& file :
       repository_.changes({}, commit_, [](std::string_view folder) { return folder.starts_with("files"); })) {
    if (!file.path.is_within("files")) continue;
    load_histories(file.path.str());
    edited_.insert(file.path.str());
  }
  summary_.version = format_version;
}

}  // namespace runner::ledger
