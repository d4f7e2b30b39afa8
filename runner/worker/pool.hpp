#pragma once

#include <functional>
#include <mutex>
#include <stop_token>

#include "runner/worker/protocol.hpp"

namespace runner::worker {

using Clock = std::chrono::steady_clock;

// Gives a built-in step's files to processes, one file to each at a time. A file that takes too long, needs too much
// memory or crashes its process therefore fails alone.
class Pool {
 public:
  struct Setup {
    const Instructions& instructions;
    const actions::Step& step;
    Clock::duration time;   // For all the files. Downloads come on top.
    std::string past_time;  // Says which limit that is.
    std::function<Reply(const Query&)> ask_machine;
  };

  struct Done {
    std::vector<steps::FileResult> results;
    std::vector<ProjectPath> postponed;  // The time was up before they had their share of it.
    Clock::duration downloading{};
  };

  Done run(const Setup& setup);
  // From any thread: ends the processes, and then tells the machine. False where none is running.
  bool free_memory(const std::string& cause);

 private:
  class Run;

  std::mutex mutex_;
  std::stop_source stop_{std::nostopstate};  // Of the processes that are running.
  std::string shortage_;
};

}  // namespace runner::worker
