#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace runner::os {

// One line on standard error that says what long work is doing, and for how long. Nothing unless that is a terminal.
class StatusLine {
 public:
  explicit StatusLine(std::string text = {});
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  // From any thread. No text takes the line away, and sets its clock back.
  void set(std::string text);
  // Takes the line away for as long as the result lives, to make room for other output.
  [[nodiscard]] std::unique_lock<std::mutex> hide();
  // Safe in a signal handler.
  static void erase();

 private:
  void paint(const std::stop_token& stop);

  std::string text_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable_any timer_;
  std::jthread painter_;
};

}  // namespace runner::os
