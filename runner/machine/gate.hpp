#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace runner::machine {

// Holds a run's thread back until its claim is in the hub.
class Gate {
 public:
  void open() {
    const std::scoped_lock lock(mutex_);
    is_open_ = true;
    changed_.notify_all();
  }

  // False if `stop` came first.
  bool wait(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    return changed_.wait(lock, stop, [this] { return is_open_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_open_ = false;
};

}  // namespace runner::machine
