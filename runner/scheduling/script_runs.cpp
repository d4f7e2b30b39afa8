#include "runner/scheduling/script_runs.hpp"

#include <algorithm>
#include <ranges>

namespace runner::scheduling {

using ledger::Run;

bool ScriptRuns::is_ours(const Run* run) const {
  return run != nullptr && actions::stem_of(run->action_file) == actions::stem_of(action_.file);
}

std::vector<const Run*> ScriptRuns::takers_of(const ProjectPath& path, const git::Id& blob) const {
  std::vector<const Run*> runs;
  for (const ledger::BlobOfRun& version : snapshot_.ledger.history(path).taken | std::views::reverse) {
    if (version.blob == blob && is_ours(snapshot_.ledger.run(version.run)))
      runs.push_back(snapshot_.ledger.run(version.run));
  }
  return runs;
}

const ScriptRuns::Standing& ScriptRuns::standing_of(const Run& run, const git::Id& commit) {
  const auto [known, is_new] = standings_.try_emplace({run.number, commit});
  Standing& standing = known->second;
  if (!is_new) return standing;
  const git::Repository& repository = snapshot_.repository;
  // Goes back from the commit's version, through the runs that each made it of the one before.
  const auto is_traced = [&](const ledger::Output& output) {
    git::Id blob = repository.entry(commit, output.path).id;
    for (int newer = std::numeric_limits<int>::max(); blob != output.after;) {
      const git::Change change{output.path, {output.after}, {blob, blob.empty() ? git::Mode::absent : git::Mode::file}};
      const Run* writer = snapshot_.writer_at(commit, change);
      if (!is_ours(writer) || writer->number >= newer || writer->output(output.path) == nullptr) return false;
      standing.later.insert(writer);
      newer = writer->number;
      blob = writer->output(output.path)->before;
    }
    return true;
  };
  // People delete or rename a file together with its outputs, which leaves the run for that nothing to do.
  std::optional<Runs> deleters;
  const auto went_with_its_file = [&](const ledger::Output& output) {
    if (!deleters) {
      deleters.emplace();
      for (const ledger::DueFile& file : run.files)
        std::ranges::copy(takers_of(file.path, {}), std::inserter(*deleters, deleters->end()));
    }
    const auto deleter = std::ranges::find_if(*deleters, [&](const Run* later) {
      return repository.is_behind(run.save, later->commit) && !repository.entry(later->commit, output.path).is_file();
    });
    if (deleter == deleters->end() || repository.entry(commit, output.path).is_file()) return false;
    standing.later.insert(*deleter);
    return true;
  };
  for (const auto* outputs : {&run.outputs, &run.rewritten}) {
    for (const ledger::Output& output : *outputs) {
      const bool is_here = is_traced(output);
      standing.has_any |= is_here;
      standing.has_all &= is_here || went_with_its_file(output);
    }
  }
  return standing;
}

bool ScriptRuns::holds(const Run& run, const git::Id& commit, const ProjectPath& path) {
  const Standing& standing = standing_of(run, commit);
  return standing.has_all && standing.has_any &&
         std::ranges::none_of(standing.later, [&](const Run* later) { return later->file(path) != nullptr; });
}

bool ScriptRuns::has_outputs(const ProjectPath& path, const git::Id& blob, const std::optional<git::Id>& before) {
  if (blob.empty() && has_orphans(path)) return false;
  return std::ranges::any_of(takers_of(path, blob), [&](const Run* run) {
    return holds(*run, tip_, path) && !(before && holds(*run, *before, path));
  });
}

bool ScriptRuns::is_done(const ProjectPath& path, const git::Id& blob) {
  if (blob.empty() && has_orphans(path)) return false;
  if (has_outputs(path, blob)) return true;
  const git::Repository& repository = snapshot_.repository;
  for (const Run* run : takers_of(path, blob)) {
    if (!repository.is_behind(run->commit, tip_)) continue;
    const auto took_it = [&](const Run* later) { return later->file(path) != nullptr; };
    return (run->outputs.empty() || repository.is_behind(run->save, tip_)) &&
           std::ranges::none_of(standing_of(*run, tip_).later, took_it);
  }
  return false;
}

bool ScriptRuns::has_orphans(const ProjectPath& path) {
  return std::ranges::any_of(snapshot_.ledger.history(path).taken, [&](const ledger::BlobOfRun& version) {
    const Run* run = version.blob.empty() ? nullptr : snapshot_.ledger.run(version.run);
    if (!is_ours(run)) return false;
    std::vector<ProjectPath> outputs;
    for (const ledger::Output& output : run->outputs) {
      if (!output.after.empty() && snapshot_.repository.entry(tip_, output.path).id == output.after)
        outputs.push_back(output.path);
    }
    return !outputs.empty() && !has_disowned(path, *run, outputs);
  });
}

bool ScriptRuns::has_disowned(const ProjectPath& path, const Run& writer, const std::vector<ProjectPath>& outputs) {
  return std::ranges::any_of(takers_of(path, {}), [&](const Run* deleter) {
    const auto [known, is_new] = disowned_.try_emplace({deleter->number, writer.number});
    const auto was_left = [&](const ProjectPath& output) {
      return deleter->output(output) == nullptr && snapshot_.repository.entry(deleter->commit, output).is_file();
    };
    if (is_new)
      known->second = snapshot_.repository.has_commit(deleter->commit) && std::ranges::all_of(outputs, was_left);
    return known->second;
  });
}

}  // namespace runner::scheduling
