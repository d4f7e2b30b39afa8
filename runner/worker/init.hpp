#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "actions/action.hpp"
#include "runner/os/descriptor.hpp"

namespace runner::worker {

using Clock = std::chrono::steady_clock;

struct Program {
  std::vector<std::string> arguments;  // The first is its path.
  actions::Variables environment;
  std::optional<std::string> input;
  bool network = true;
};

// The duties of a PID namespace's first process. The kernel shields that process from the signals of the others, and
// kills them all when it ends. Where there is no such namespace, `confine` does the killing.
class Init {
 public:
  // Throws Error outside a sandbox.
  explicit Init(bool is_confined);
  ~Init() { kill_others(); }

  // The wait status, or nothing once `deadline` has passed. Throws Error when the control pipe says stop.
  std::optional<int> run(const Program& program, Clock::time_point deadline) const;
  void kill_others() const;

 private:
  bool is_confined_;
  os::Descriptor child_signals_;
  os::Descriptor no_input_;
};

}  // namespace runner::worker
