#include "runner/scheduling/action_source.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace runner::scheduling {

std::string path_of_action(std::string_view file) {
  return fmt::format("{}/{}", actions::actions_folder, file);
}

bool leads_to_actions(std::string_view folder) {
  const std::string inside = fmt::format("{}/", folder);
  const std::string actions = path_of_action("");
  return actions.starts_with(inside) || inside.starts_with(actions);
}

std::vector<actions::ParsedAction> actions_at(const git::Repository& repository, const git::Id& commit) {
  std::vector<actions::ParsedAction> parsed;
  for (const std::string& file : repository.names(commit, std::string(actions::actions_folder))) {
    const std::string path = path_of_action(file);
    if (!actions::is_action_file(path)) continue;
    const git::Entry entry = repository.entry(commit, path);
    if (!entry.is_file()) continue;
    if (parsed.size() == actions::max_actions) {
      parsed.push_back(actions::refuse_surplus_action(file));
      break;
    }
    parsed.push_back(actions::parse_action(file, repository.blob(entry.id)));
  }
  return parsed;
}

std::optional<actions::Action> action_at(const git::Repository& repository, const git::Id& commit,
                                         const std::string& file) {
  const git::Entry entry = repository.entry(commit, path_of_action(file));
  return entry.is_file() ? actions::parse_action(file, repository.blob(entry.id)).action : std::nullopt;
}

bool action_differs(const git::Repository& repository, const git::Id& from, const git::Id& to,
                    const std::string& file) {
  return std::ranges::any_of(repository.changes(from, to, leads_to_actions), [&](const git::Change& change) {
    if (!actions::is_action_file(change.path)) return change.path.starts_with(path_of_action(""));
    return change.path == path_of_action(file) && action_at(repository, from, file) != action_at(repository, to, file);
  });
}

std::vector<git::Change> watched_files(const git::Repository& repository, const git::Id& commit,
                                       const actions::Action& action) {
  auto files = repository.changes({}, commit, [&](auto folder) { return action.paths.may_match_below(folder); });
  std::erase_if(files, [&](const git::Change& file) { return !action.watches(file.path); });
  return files;
}

}  // namespace runner::scheduling
