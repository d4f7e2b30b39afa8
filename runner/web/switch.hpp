#pragma once

#include <mutex>
#include <optional>
#include <thread>

#include "runner/error.hpp"
#include "runner/machine/client.hpp"

namespace runner::web {

// "Run actions here": what `runner start` does, on a thread of this process, so that it cannot outlive the page's
// server. Any thread may call it.
class Switch {
 public:
  enum class Position { off, on, stopping };

  explicit Switch(project::Project project) : project_(std::move(project)) {}

  // Throws Error where there is no hub or sandbox, or the machine is on by other means.
  void turn_on();
  // Returns at once. The machine stops its run, and tells the hub, in its own time.
  void turn_off();

  Position position();
  // What ended the machine, or last held it up. The next run clears it.
  std::optional<Error> failure();

 private:
  void serve(machine::Client& client, const std::stop_token& stop);
  void note(std::optional<Error> failure);

  project::Project project_;
  std::mutex mutex_;
  std::optional<Error> failure_;
  bool is_serving_ = false;
  std::jthread machine_;
};

}  // namespace runner::web
