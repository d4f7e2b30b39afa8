#pragma once

#include "runner/project/project.hpp"
#include "runner/workspace/workspace.hpp"

namespace runner::workspace {

// The files of a working folder that a save would hold, whether or not they are saved yet.
class WorkingFiles {
 public:
  explicit WorkingFiles(const project::Project& project);

  // The files that set a try off, in path order: those named, or below a named folder, or else all that match.
  // A named file counts even where Git ignores it. Throws UsageError for a name that gives none.
  std::vector<actions::ChangedFile> choose(const actions::Action& action, const std::vector<std::string>& names);
  // Gives the steps what they may read. Returns the paths that were left out for not being plain files.
  std::vector<ProjectPath> fill(Workspace& workspace, const actions::Action& action) const;

  bool has(const ProjectPath& path) const;
  // The file's own path, if there is one in any letter case.
  std::optional<ProjectPath> find(const ProjectPath& path) const;
  // Whether the working folder already holds this output, or the same text without CRLF.
  bool holds(const Difference& output, std::string_view bytes) const;

 private:
  bool is_plain(const ProjectPath& path) const { return os::is_plain_file(project_.root(), path.on_disk()); }
  os::FileStatus status_of(const ProjectPath& path) const { return os::status_of(project_.root() / path); }
  bool exists(const ProjectPath& path) const { return !status_of(path).stamp.empty(); }

  const project::Project& project_;
  std::set<ProjectPath> paths_, tracked_;
  mutable std::map<std::string, ProjectPath> by_lower_case_;
};

}  // namespace runner::workspace
