#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace runner::machine {

// The runs that one computer may have at once, over all the projects that it serves. Safe to share between threads.
class Slots {
 public:
  using Slot = std::shared_ptr<void>;  // Free again once it is dropped.

  explicit Slots(int count) : free_(count) {}

  // Null if none is free. `wake` is then called when one is, unless `asker` is forgotten first.
  Slot take(const void* asker, std::function<void()> wake) {
    const std::scoped_lock lock(mutex_);
    if (free_ == 0) {
      waiting_[asker] = std::move(wake);
      return nullptr;
    }
    --free_;
    return {this, [](Slots* slots) { slots->give_back(); }};
  }

  void forget(const void* asker) {
    const std::scoped_lock lock(mutex_);
    waiting_.erase(asker);
  }

 private:
  void give_back() {
    const std::scoped_lock lock(mutex_);
    ++free_;
    for (const auto& [asker, wake] : waiting_) wake();
    waiting_.clear();
  }

  std::mutex mutex_;
  int free_;
  std::map<const void*, std::function<void()>> waiting_;
};

}  // namespace runner::machine
