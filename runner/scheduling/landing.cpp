#include "runner/scheduling/plan.hpp"

namespace runner::scheduling {
namespace {

git::Change change_of(const Snapshot& snapshot, const ledger::Run& run, const ProjectPath& path) {
  return {path, snapshot.repository.entry(run.commit, path),
          snapshot.repository.entry(snapshot.tips.of(run.branch), path)};
}

std::optional<std::string> why_overtaken(const Snapshot& snapshot, const ledger::Run& run,
                                         const actions::Action& action) {
  const git::Id tip = snapshot.tips.of(run.branch);
  if (tip == run.commit) return std::nullopt;
  // Even unchanged files were handled beside others that are gone now, and that the outputs may tell of.
  if (!snapshot.repository.is_behind(run.commit, tip)) return fmt::format("{} was rewound during the run", run.branch);
  if (git::action_differs(snapshot.repository, run.commit, tip, run.action_file))
    return "the action changed during the run";
  const git::Files files(snapshot.repository, tip);
  for (const ledger::DueFile& file : run.files) {
    std::vector<ProjectPath> read{file.path};
    for (const ProjectPath& side_file : file.side_files) read.insert(read.end(), {side_file, files.spelled(side_file)});
    for (const ProjectPath& path : read) {
      const git::Change change = change_of(snapshot, run, path);
      if (change.before.id != change.after.id && snapshot.can_set_off(action, tip, change))
        return fmt::format("{} changed during the run", path);
    }
  }
  return std::nullopt;
}

// Whether a file has appeared where `path` needs a folder.
bool is_blocked(const Snapshot& snapshot, const ledger::Run& run, const ProjectPath& path) {
  for (ProjectPath folder = path.folder(); !folder.empty(); folder = folder.folder()) {
    const git::Change change = change_of(snapshot, run, folder);
    if (change.after.is_file() && change.before != change.after) return true;
  }
  return false;
}

}  // namespace

Landing plan_landing(const Snapshot& snapshot, const ledger::Run& run, const actions::Action& action,
                     const std::vector<git::Edit>& outputs) {
  Landing landing{.overtaken = why_overtaken(snapshot, run, action)};
  if (landing.overtaken) return landing;
  const git::Id tip = snapshot.tips.of(run.branch);
  for (const git::Edit& output : outputs) {
    const git::Change meanwhile = change_of(snapshot, run, output.path);
    const bool has_changed = meanwhile.before.id != meanwhile.after.id;
    if (meanwhile.after.id == output.entry.id) {
      if (has_changed || action.has_script())
        (has_changed ? landing.outputs : landing.rewritten)
            .push_back({output.path, meanwhile.before.id, output.entry.id});
      continue;
    }
    const ledger::Run* writer = snapshot.writer_at(tip, meanwhile);
    // Going on top would lose what the other run added.
    if (has_changed && writer != nullptr)
      return {.overtaken = fmt::format("run {} saved {} during the run", writer->number, output.path)};
    if (has_changed || (tip != run.commit && is_blocked(snapshot, run, output.path))) {
      landing.notes.push_back(
          fmt::format("{}: changed by a person during the run, and left as they saved it", output.path));
    } else if (!action.has_script() && meanwhile.after.is_file() && writer == nullptr &&
               !action.may_read(output.path)) {
      // The step spares a person's file only if it can see it.
      landing.notes.push_back(
          fmt::format("{}: left alone, because no run wrote it and `read` does not name it", output.path));
    } else {
      landing.edits.push_back(output);
      landing.outputs.push_back({output.path, meanwhile.after.id, output.entry.id});
    }
  }
  return landing;
}

}  // namespace runner::scheduling
