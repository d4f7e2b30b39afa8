// A run's folder, and what the steps changed in it.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>

#include "runner/secrets/mask.hpp"
#include "runner/steps/built_in_step.hpp"

namespace runner::workspace {

using actions::ProjectPath;

// A file that the steps wrote or deleted.
struct Difference {
  ProjectPath path;
  actions::Kind kind = actions::Kind::added;
  bool executable = false;
};

struct Survey {
  std::vector<Difference> differences;  // In path order. Includes the project's files outside `write`.
  std::vector<ProjectPath> rewritten;   // Outputs that were written just as they were.
  std::vector<std::string> notes;       // For the log: the scratch that was dropped, in a few lines at most.
  std::vector<std::string> faults;      // Each fails the run: a link or a special file where an output should be.
  std::vector<ProjectPath> scratch;     // What is new and outside `write`, in path order; a new folder counts as one.

  // Makes a fault of each difference that `needs.write` does not allow.
  void refuse_unwritable(const actions::Action& action);
};

// Whether the project has a file or a folder at this path.
using InProject = std::function<bool(const ProjectPath&)>;

class Workspace {
 public:
  // A file as the steps got it.
  struct Given {
    std::string stamp;
    std::uintmax_t size = 0;
    bool executable = false;
    std::size_t hash = 0;  // Need not resist forgery: a step could hide only a change of its own.
    std::string version;   // The caller's name for its content.
  };
  using Files = std::map<ProjectPath, Given>;

  // Creates `folder` unless it holds `given` already. The caller removes it.
  explicit Workspace(const std::filesystem::path& folder, Files given = {});

  const std::filesystem::path& folder() const { return folder_; }
  const Files& given() const { return given_; }
  // Gives the steps a file, from any thread and at any time. Throws Error for a path that is not safe.
  void add(const ProjectPath& path, std::string_view bytes, bool executable, std::string version = {});
  // Before the steps: drops the files that are unwanted, or are not as they were given.
  void keep_only(const std::function<bool(const ProjectPath&, const Given&)>& is_wanted);

  // Call these once the steps have ended. Neither follows a link.
  // A new file outside `write` that lands on one of the project's is a change, not scratch. Without scripts, only what
  // the good `results` claim counts. Throws Error for a file whose path or content holds a secret.
  Survey survey(const actions::Action& action, const InProject& in_project, std::span<const steps::FileResult> results,
                const secrets::Mask& mask) const;
  std::string read(const ProjectPath& path) const;

 private:
  std::filesystem::path folder_;
  Files given_;
  std::mutex mutex_;
};

// Keeps the files that an action's steps left untouched, so that its next workspace is not written anew. They move to
// new folders, so nothing that a step made or changed is used again. A crash leaves them in the run's own folder.
class Cache {
 public:
  // `key` names the project and the action. The caller removes `run_folder`, on the same disk as `folder`.
  Cache(std::filesystem::path folder, std::string_view key, std::filesystem::path run_folder);

  // Moves the kept files to `workspace`, if there are any.
  Workspace::Files take(const std::filesystem::path& workspace) const;
  // Call it once the workspace is filled, before the steps.
  void seal(const Workspace& workspace);
  // No process may be at work in it.
  void put_back(const Workspace& workspace) const noexcept;

 private:
  void keep(const Workspace& workspace) const;
  void drop_old_and_surplus() const;

  std::filesystem::path folder_, place_, run_folder_;
  bool is_worth_keeping_ = false;
};

}  // namespace runner::workspace
