#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <thread>

#include "runner/sandbox/sandbox.hpp"
#include "runner/sandbox/usage.hpp"

namespace runner::sandbox {

// Part of the breach that tells of the machine's disk, as against a run's limit.
inline constexpr std::string_view short_of_disk = "on this machine's disk (write less, or free some space)";

// Holds a run's steps to their Limits, and keeps them from using up what the machine has left. It looks at intervals,
// since cgroups need the administrator's help and no rlimit adds up several processes or files.
// A breach is worded as the end of a sentence that begins with the step's name.
class Warden {
 public:
  // `on_breach` is called at most once, on another thread.
  Warden(const Job& job, pid_t sandbox, std::function<void(const std::string&)> on_breach);

  // Call it when the sandbox has ended. Gives the breach, also one that came after the last look.
  std::optional<std::string> finish(bool steps_failed);

 private:
  using Breach = std::optional<std::string>;

  void watch(const std::stop_token& stop);
  Breach look();
  Breach look_at_disk(std::span<const pid_t> processes, std::chrono::steady_clock::time_point until);
  Breach look_at_machine(std::uint64_t own_memory) const;

  const Job& job_;
  pid_t sandbox_;
  std::function<void(const std::string&)> on_breach_;
  std::uint64_t most_memory_;
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  Room room_at_start_;
  std::optional<DiskCount> disk_;  // The count that is under way.
  Breach breach_;
  std::jthread thread_;
};

}  // namespace runner::sandbox
