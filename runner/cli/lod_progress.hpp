#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "lodchain/batch.hpp"

namespace runner::cli {

// One line on standard error, redrawn while long work goes on. Nothing unless that is a terminal.
class Progress {
 public:
  explicit Progress(size_t jobs);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void note(const lodchain::Job& job, lodchain::Activity activity);
  // Takes the line away for as long as the result lives, to make room for other output.
  [[nodiscard]] std::unique_lock<std::mutex> hide();
  // Safe in a signal handler.
  static void erase();

 private:
  void draw() const;

  size_t jobs_, done_ = 0;
  std::map<const lodchain::Job*, lodchain::Activity> under_way_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable_any timer_;
  std::jthread painter_;
};

}  // namespace runner::cli
