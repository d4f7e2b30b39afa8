#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actions/action.hpp"

namespace runner::workspace {

// A file that the steps left different from how they found it.
struct Difference {
  std::string path;
  actions::Kind kind = actions::Kind::added;
  bool executable = false;
};

struct Survey {
  std::vector<Difference> differences;  // In path order. Includes given files outside `write`: the caller judges those.
  std::vector<std::string> notes;       // For the log: the scratch that was dropped, in a few lines at most.
  std::vector<std::string> faults;      // Each fails the run: a link or a special file where an output should be.
  std::vector<std::string> scratch;     // What is new and outside `write`, in path order; a new folder counts as one.
};

// Whether the project has a file or a folder at this path.
using InProject = std::function<bool(std::string_view path)>;

struct Given;

// The folder of one run.
class Workspace {
 public:
  // Creates `folder`, which the caller removes.
  explicit Workspace(const std::filesystem::path& folder);
  // Takes over a folder that `retire` left.
  Workspace(const std::filesystem::path& folder, Given given);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  const std::filesystem::path& folder() const;
  // Gives the steps a file, from any thread. Throws Error for a path that is absolute or has a `..` or `.git` part.
  void add(std::string_view path, std::string_view bytes, bool executable, std::string version = {});
  bool holds(const std::string& path) const;
  // Drops the files that are unwanted, by the version that `add` was told, and all that is not as it was given.
  void keep_only(const std::function<bool(const std::string& path, const std::string& version)>& is_wanted);
  // Call after the last `add` and before the steps, if the workspace is to serve another run.
  void seal();

  // Call once the steps have ended. Neither follows a link.
  // With `in_project`, a new file outside `write` that lands on one the steps were not given is a change, not scratch.
  Survey survey(const actions::Action& action, const InProject& in_project = {}) const;
  std::string read(std::string_view path) const;
  // Removes all that the steps touched or left, and returns what remains. Null if that is not worth keeping.
  const Given* retire();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace runner::workspace
