#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "actions/action.hpp"
#include "runner/sandbox/limits.hpp"

namespace runner::sandbox {

struct Job {
  actions::Action action;
  std::vector<actions::ChangedFile> files;  // In path order.
  std::filesystem::path workspace;
  std::filesystem::path scratch;              // An empty folder outside the workspace, which the caller removes.
  std::vector<std::filesystem::path> hidden;  // The clone and its hub: unseen even where they lie in a system folder.
  bool share_network = false;
  std::function<bool(std::string_view path)> is_in_project;  // To name the side files that `read` leaves out.
  actions::Variables secrets;
  Limits limits;
  // Asked once the sandbox stands, and may take its time. On false no step starts.
  std::function<bool()> may_start = [] { return true; };
};

struct Outcome {
  enum class End {
    succeeded,
    some_files_failed,  // The built-in step refused `failed_files`; what it made of the others is to be saved.
    failed,             // Nothing is to be saved.
    stopped,
  };
  End end = End::failed;
  std::string failure;  // One line, for `runner runs`.
  std::vector<std::string> failed_files;
  // For each mesh, the other files that the built-in step opened or looked for.
  std::map<std::string, std::vector<std::string>> side_files;
  std::size_t count = 0;      // The files, less deleted ones and those that the built-in step found not to be meshes.
  actions::Variables values;  // From IFILE_OUTPUT.
};

using Log = std::function<void(std::string_view)>;

// Throws Error, with how to get one, where this machine offers no sandbox.
void require_sandbox();

// The tools in `needs.tools` that this machine lacks.
std::vector<std::string> missing_tools(const actions::Action& action);

// Runs every step in one sandbox, from any thread. No process of it is left on return.
// `log` gets the steps' output as it comes: valid UTF-8, with secrets of this machine masked, and cut at a size limit.
Outcome run_steps(const Job& job, const Log& log, const std::stop_token& stop);

}  // namespace runner::sandbox
