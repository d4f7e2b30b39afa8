// Runs an action's steps in a sandbox.
#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>

#include "runner/error.hpp"
#include "runner/worker/protocol.hpp"

namespace runner::sandbox {

// What the steps of one run may use at once. The machine's owner sets them; an action cannot.
struct Limits {
  std::uint64_t memory = 0;                      // In bytes. 0: three quarters of the machine's.
  std::uint64_t disk = std::uint64_t{64} << 30;  // In bytes, beyond the files that the steps were given.
  int processes = 8192;                          // Each thread counts.
};

struct Request {
  actions::Action action;
  std::vector<actions::ChangedFile> files;  // In path order.
  std::filesystem::path workspace;
  std::filesystem::path scratch;              // An empty folder outside the workspace, which the caller removes.
  std::vector<std::filesystem::path> hidden;  // The clone and its hub: unseen even where they lie in a system folder.
  bool share_network = false;
  actions::Variables secrets;
  Limits limits;
  // Serves a built-in step's needs, on the calling thread.
  std::function<worker::Reply(const worker::Query&)> answer;
};

// With a `failure`, nothing is to be saved. Each text is one line, with its secrets masked.
struct Outcome : worker::Ended {
  bool was_stopped = false;
  bool ran_out_of_disk = false;     // The machine's, as against the run's own limit.
  std::optional<Error> no_network;  // Why scripts that wanted a network got none.
};

using Log = std::function<void(std::string_view)>;

// Runs every step in one sandbox, from any thread. No process of it is left on return.
// `log` gets the steps' output as it comes: valid UTF-8, with secrets of this machine masked, and cut at a size limit.
Outcome run_steps(const Request& request, const Log& log, const std::stop_token& stop);

// "bubblewrap", or what takes its place and why. Throws Error, with how to get one, where this machine offers none.
std::string require_sandbox();
// The tools in `needs.tools` that this machine lacks.
std::vector<std::string> missing_tools(const actions::Action& action);

// The action's message, filled in.
std::string save_message(const actions::Action& action, const Outcome& outcome, std::size_t count);
// The first file that failed and how many did, in one line. Empty if none did.
std::string failure_of_files(std::span<const steps::FileResult> results);

}  // namespace runner::sandbox
