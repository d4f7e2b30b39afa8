// The one interface of a built-in step. A new one implements it, and gets a line in built_in_step.cpp.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "actions/action.hpp"

namespace runner::steps {

using actions::ProjectPath;

// What a step made of one file.
struct FileResult {
  std::string step;
  ProjectPath path;
  bool is_deleted = false;
  std::string failure;  // With one, nothing of the file's is saved.
  std::string warning;  // The first, if a person should look at the outputs.
  std::map<std::string, double> scores;
  std::vector<ProjectPath> outputs;  // Also those that were right already.
  std::vector<ProjectPath> removed;
  std::vector<ProjectPath> refused;  // What it would have written, had `needs.write` allowed.
  std::vector<ProjectPath> inputs;   // Every other file that it asked for, present or not. The worker notes them.
  std::string log;
};

// The project as a step sees it from inside the sandbox, where a file may not be on disk until it is needed.
class ProjectFiles {
 public:
  struct Entry {
    ProjectPath path;
    bool is_output = false;  // It is as some run wrote it.
    bool is_given = false;   // It was put on disk, where an earlier step may have changed it.
  };

  virtual ~ProjectFiles() = default;
  // Puts the file on disk, if the project has it in any letter case, and returns its path there.
  virtual std::optional<ProjectPath> need(const ProjectPath& path) = 0;
  // The readable files whose paths start with `prefix`, in its folder.
  virtual std::vector<Entry> list(const std::string& prefix) = 0;
  // Call it before any work that takes long or writes. It throws if a needed file is yet to be downloaded, or cannot be
  // had; the step is then asked again later, or the file fails.
  virtual void confirm_needs() = 0;
};

struct Task {
  actions::ChangedFile file;
  actions::With with;
  actions::GlobList write;
  int threads = 1;
};

class BuiltInStep : public actions::BuiltIn {
 public:
  // Takes one file at a time, in a process of its own, whose current folder is the workspace.
  using Processor = std::function<FileResult(const Task&)>;
  virtual Processor start(ProjectFiles& files) const = 0;

  // The values for a save's message. `add_scores` also serves later scripts, and keeps what is worse in `values`.
  virtual void add_scores(std::span<const FileResult> results, actions::Variables& values) const = 0;
  virtual std::string verdict(std::span<const FileResult> results) const = 0;
};

actions::BuiltIns built_ins();
// Throws Error where there is none.
const BuiltInStep& built_in_named(std::string_view name);

// The first warning with its cure, and how many files have one. Empty if all are good.
std::string advice_of(std::span<const FileResult> results);

}  // namespace runner::steps
