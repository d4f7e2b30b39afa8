#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <string_view>

namespace lodchain {

enum class Phase {
  read,
  parse,
  join,
  cut,
  decode,
  scene,
  raster,
  shade,
  ssim,
  encode,
  write,
  close_up,
  repair,
  exposure,
  fit,
  unwrap,
  bake
};
constexpr std::array<std::string_view, 17> phase_names{"read",   "parse",    "join", "cut",    "decode", "scene",
                                                       "raster", "shade",    "ssim", "encode", "write",  "close_up",
                                                       "repair", "exposure", "fit",  "unwrap", "bake"};

// Adds its own lifetime to its phase's total, which is over all threads of the process.
class PhaseTimer {
 public:
  explicit PhaseTimer(Phase phase) : phase_(phase) {}
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  ~PhaseTimer() { totals_[static_cast<size_t>(phase_)] += (Clock::now() - start_).count(); }

  static double seconds(size_t phase) { return std::chrono::duration<double>(Clock::duration(totals_[phase])).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  static inline std::array<std::atomic<Clock::rep>, phase_names.size()> totals_{};
  Phase phase_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace lodchain
