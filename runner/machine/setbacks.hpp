#pragma once

#include <algorithm>
#include <chrono>

namespace runner::machine {

// Keeps a machine whose runs end in mishaps from claiming the same files over and over.
class Setbacks {
 public:
  using Clock = std::chrono::steady_clock;

  // False for a run that was under way at the last mishap, which it may only have shared.
  bool note_run(Clock::time_point began, bool had_mishap) {
    if (began < last_mishap_) return false;
    if (had_mishap) last_mishap_ = Clock::now();
    constexpr int most_doublings = 10;
    constexpr std::chrono::milliseconds first_rest{250};
    in_a_row_ = had_mishap ? in_a_row_ + 1 : 0;
    rest_until_ = Clock::now();
    if (in_a_row_ > 1) rest_until_ += first_rest * (1 << std::min(in_a_row_ - 2, most_doublings));
    return true;
  }

  // Whether trying again at once has not helped.
  bool are_lasting() const { return in_a_row_ > 1; }
  Clock::duration rest() const { return std::max(rest_until_ - Clock::now(), Clock::duration::zero()); }

 private:
  int in_a_row_ = 0;
  Clock::time_point last_mishap_;
  Clock::time_point rest_until_;
};

}  // namespace runner::machine
