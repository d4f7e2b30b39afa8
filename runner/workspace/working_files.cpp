#include "runner/workspace/working_files.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "runner/project/lfs_files.hpp"
#include "runner/text.hpp"

namespace runner::workspace {

using actions::Kind;

WorkingFiles::WorkingFiles(const project::Project& project) : project_(project) {
  for (const std::string& entry :
       project::fields_of(project.git({"ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"}))) {
    // A final slash marks a repository within this one.
    if (entry.ends_with('/')) continue;
    paths_.emplace(entry.substr(2));
    if (!entry.starts_with('?')) tracked_.emplace(entry.substr(2));
  }
}

std::vector<actions::ChangedFile> WorkingFiles::choose(const actions::Action& action,
                                                       const std::vector<std::string>& names) {
  std::map<ProjectPath, Kind> chosen;
  const auto sets_it_off = [&](const ProjectPath& path) { return action.takes(path); };
  const auto take = [&](const ProjectPath& path) {
    if (!sets_it_off(path)) return false;
    if (is_plain(path)) {
      chosen[path] = tracked_.contains(path) ? Kind::changed : Kind::added;
    } else if (!exists(path) && tracked_.contains(path) && action.kinds.contains(Kind::deleted)) {
      chosen[path] = Kind::deleted;
    }
    return chosen.contains(path);
  };
  if (names.empty()) std::ranges::for_each(paths_, take);
  for (const std::string& name : names) {
    const ProjectPath path = project_.path_of(name);
    if (take(path)) {
      paths_.insert(path);
      continue;
    }
    if (std::ranges::count_if(paths_, [&](const ProjectPath& file) { return file.is_within(path) && take(file); }) > 0)
      continue;
    if (!exists(path)) throw UsageError(fmt::format("the project has no file {}", shown(path)));
    if (sets_it_off(path) && !is_plain(path))
      throw UsageError(fmt::format("{} is a link or is not a plain file", shown(path)), "A run follows no link.");
    throw UsageError(fmt::format("{} does not set off \"{}\"", shown(path), action.name),
                     fmt::format("Name a {} that matches {}.", action.has_script() ? "file" : "source file",
                                 fmt::join(action.paths.patterns(), ", ")));
  }
  std::vector<actions::ChangedFile> files;
  files.reserve(chosen.size());
  for (const auto& [path, kind] : chosen) files.push_back({path, kind});
  return files;
}

std::vector<ProjectPath> WorkingFiles::fill(Workspace& workspace, const actions::Action& action) const {
  std::vector<ProjectPath> left_out, given;
  for (const ProjectPath& path : paths_) {
    const bool is_given = action.may_read(path);
    if (!is_given && !action.watches(path) && !action.read.may_match_below(path)) continue;
    if (!is_plain(path)) {
      if (exists(path)) left_out.push_back(path);
    } else if (is_given) {
      workspace.add(path, os::read_file(project_.root() / path), status_of(path).is_executable);
      given.push_back(path);
    }
  }
  // A built-in step tells of the pointers that are in its way.
  if (const auto pointers = action.has_script() ? left_as_pointers(project_, given) : std::vector<ProjectPath>();
      !pointers.empty()) {
    throw Error(fmt::format("{} is a Git LFS pointer, where a real run would have its bytes", shown(pointers.front())),
                "Run `git lfs install`, then `git lfs pull`.");
  }
  return left_out;
}

bool WorkingFiles::has(const ProjectPath& path) const {
  const auto below = paths_.lower_bound(path / "");
  return (paths_.contains(path) || (below != paths_.end() && below->is_within(path))) && exists(path);
}

std::optional<ProjectPath> WorkingFiles::find(const ProjectPath& path) const {
  if (paths_.contains(path) && is_plain(path)) return path;
  if (by_lower_case_.empty()) {
    for (const ProjectPath& each : paths_) by_lower_case_.try_emplace(lower_case(each), each);
  }
  const auto found = by_lower_case_.find(lower_case(path));
  return found != by_lower_case_.end() && is_plain(found->second) ? std::optional(found->second) : std::nullopt;
}

bool WorkingFiles::holds(const Difference& output, std::string_view bytes) const {
  if (!paths_.contains(output.path) || !is_plain(output.path) ||
      status_of(output.path).is_executable != output.executable)
    return false;
  const std::string held = os::read_file(project_.root() / output.path);
  const auto is_kept = [](char byte) { return byte != '\r'; };
  return held == bytes || (!held.contains('\0') && std::ranges::equal(held, bytes | std::views::filter(is_kept)));
}

}  // namespace runner::workspace
