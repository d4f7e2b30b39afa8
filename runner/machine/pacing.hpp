// When a machine looks at the hub, and when it may begin a run.
#pragma once
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "runner/machine/client.hpp"
#include "runner/os/os.hpp"

namespace runner::machine {

using Clock = std::chrono::steady_clock;

// Says when the hub is worth another look: on file events for one on this disk, by the clock for any other.
class HubWatcher {
 public:
  explicit HubWatcher(Client& client);

  bool has_news() const { return news_ || (next_look_ && Clock::now() >= *next_look_); }
  // Call before each look, so that nothing after it goes unseen.
  void begin_look();
  void look_again_in(Clock::duration delay);
  // After an error, each look waits longer than the last. Returns how many have failed in a row.
  int back_off();
  bool is_failing() const { return failures_ > 0; }
  void succeeded() { failures_ = 0; }

  // Until there is news, `wake` is called, or `deadline` passes.
  void wait(std::optional<Clock::time_point> deadline);
  // From any thread.
  void wake() const { watcher_.wake(); }

 private:
  hub::Hub& hub_;
  os::Watcher watcher_;
  std::filesystem::path git_folder_;  // The clone's.
  bool news_ = true;
  std::optional<Clock::time_point> next_look_;
  int failures_ = 0;
};

// Keeps a machine whose runs end in faults from claiming the same files over and over.
class Backoff {
 public:
  // False for a run that was under way at the last fault, which it may only have shared.
  bool note_run(Clock::time_point began, bool had_fault) {
    if (began < last_fault_) return false;
    if (had_fault) last_fault_ = Clock::now();
    constexpr int most_doublings = 10;
    constexpr std::chrono::milliseconds first_rest{250};
    in_a_row_ = had_fault ? in_a_row_ + 1 : 0;
    rest_until_ = Clock::now();
    if (in_a_row_ > 1) rest_until_ += first_rest * (1 << std::min(in_a_row_ - 2, most_doublings));
    return true;
  }

  // Whether trying again at once has not helped.
  bool are_lasting() const { return in_a_row_ > 1; }
  Clock::duration rest() const { return std::max(rest_until_ - Clock::now(), Clock::duration::zero()); }

 private:
  int in_a_row_ = 0;
  Clock::time_point last_fault_;
  Clock::time_point rest_until_;
};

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
