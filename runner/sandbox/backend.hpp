// What a kind of sandbox provides. A system's folder implements it, with `make_backend` and `require_sandbox`.
#pragma once

#include <memory>

#include "runner/os/os.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::sandbox {

// A limit that the steps went past.
struct Breach {
  enum class Kind { memory, processes, disk, machines_disk };

  Kind kind;
  std::string words;  // The end of a sentence that begins with the step's name.
};

// Holds the steps to their Limits, and keeps them from using up what the machine has left.
class Monitor {
 public:
  virtual ~Monitor() = default;
  // After a breach it reports no other until this is called. From any thread.
  virtual void resume() = 0;
  // For files that the machine itself adds to the workspace.
  virtual void excuse(std::uint64_t bytes) = 0;
  // Call it when the sandbox has ended. Gives a breach that came after the last look.
  virtual std::optional<Breach> finish(bool steps_failed) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;
  // Starts `runner worker` in a new sandbox. Fills the scratch folder, and adds the places inside to `instructions`.
  virtual os::Command command(worker::Instructions& instructions) = 0;
  // Once the worker is ready, before any step. Returns why scripts get no network, where they wanted one.
  virtual std::optional<Error> connect(int process) = 0;
  // `on_breach` is called on another thread.
  virtual std::unique_ptr<Monitor> monitor(int process, std::function<void(const Breach&)> on_breach) const = 0;

  std::string announcement;  // The log's first line, for any but the usual kind.
};

// `request` must outlive it. Throws Error where there is no sandbox.
std::unique_ptr<Backend> make_backend(const Request& request);

// The files and folders that the owner's certificate settings name, which steps must see.
std::vector<std::filesystem::path> certificate_paths();

}  // namespace runner::sandbox
