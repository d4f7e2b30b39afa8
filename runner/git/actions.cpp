#include "runner/git/actions.hpp"

#include <algorithm>

#include "actions/together.hpp"
#include "runner/steps/built_in_step.hpp"

namespace runner::git {

ProjectPath path_of_action(std::string_view file) {
  return ProjectPath(actions::actions_folder) / file;
}

bool leads_to_actions(std::string_view folder) {
  return ProjectPath(folder).is_within(actions::actions_folder) ||
         ProjectPath(actions::actions_folder).is_within(folder);
}

std::vector<actions::ParsedAction> actions_at(const Repository& repository, const Id& commit) {
  std::vector<actions::ParsedAction> parsed;
  for (const std::string& file : repository.names(commit, actions::actions_folder)) {
    const ProjectPath path = path_of_action(file);
    if (!actions::is_action_file(path)) continue;
    const Entry entry = repository.entry(commit, path);
    if (!entry.is_file()) continue;
    if (parsed.size() == actions::max_actions) {
      parsed.push_back(actions::refuse_surplus_action(file));
      break;
    }
    parsed.push_back(actions::parse_action(file, repository.blob(entry.id), steps::built_ins()));
  }
  actions::connect(parsed);
  return parsed;
}

std::optional<actions::Action> action_at(const Repository& repository, const Id& commit, const std::string& file) {
  const Entry entry = repository.entry(commit, path_of_action(file));
  return entry.is_file() ? actions::parse_action(file, repository.blob(entry.id), steps::built_ins()).action
                         : std::nullopt;
}

bool action_differs(const Repository& repository, const Id& from, const Id& to, const std::string& file) {
  return std::ranges::any_of(repository.changes(from, to, leads_to_actions), [&](const Change& change) {
    if (!actions::is_action_file(change.path)) return change.path.is_within(actions::actions_folder);
    return change.path == path_of_action(file) && action_at(repository, from, file) != action_at(repository, to, file);
  });
}

std::vector<Change> watched_files(const Repository& repository, const Id& commit, const actions::Action& action) {
  auto files = repository.changes({}, commit, [&](auto folder) { return action.paths.may_match_below(folder); });
  std::erase_if(files, [&](const Change& file) { return !action.watches(file.path); });
  return files;
}

std::set<ProjectPath> files_named_like_outputs(const Files& files, const actions::Action& action,
                                               const ProjectPath& source) {
  std::set<ProjectPath> named;
  for (const actions::Step* step : action.built_in_steps()) {
    for (const ProjectPath& path : files.starting_with(step->uses->output_prefix(source))) {
      if (step->uses->may_make(source, path) && files.at(path).is_file()) named.insert(path);
    }
  }
  return named;
}

}  // namespace runner::git
