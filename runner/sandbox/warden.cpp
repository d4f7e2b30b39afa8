#include "runner/sandbox/warden.hpp"

#include <algorithm>
#include <climits>
#include <condition_variable>
#include <mutex>

#include <fmt/core.h>

namespace runner::sandbox {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Looks take about a twentieth of one core at most, unless the steps have very many processes.
constexpr Clock::duration shortest_pause = 50ms, longest_pause = 250ms, time_for_disk = 5ms;
constexpr int pause_per_look = 20;

constexpr std::uint64_t megabyte = 1 << 20, gigabyte = 1 << 30;
constexpr Room machine_reserve{.memory = 512 * megabyte, .disk = gigabyte, .files = 10'000};
// `bwrap` or `confine`, and the worker.
constexpr int own_processes = 2;

std::string size_in_words(std::uint64_t bytes) {
  const bool is_large = bytes >= gigabyte;
  const std::uint64_t tenths = bytes * 10 / (is_large ? gigabyte : megabyte);
  return fmt::format("{:g} {}", static_cast<double>(tenths) / 10, is_large ? "GB" : "MB");
}

std::string past(std::string_view limit, std::string_view option) {
  return fmt::format("went past this machine's limit of {} (use less, or start runner with a higher {})", limit,
                     option);
}

}  // namespace

Warden::Warden(const Job& job, pid_t sandbox, std::function<void(const std::string&)> on_breach)
    : job_(job),
      sandbox_(sandbox),
      on_breach_(std::move(on_breach)),
      most_memory_(job.limits.memory != 0 ? job.limits.memory : installed_memory() / 4 * 3),
      room_at_start_(room_at(job.workspace)),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

std::optional<std::string> Warden::finish(bool steps_failed) {
  thread_.request_stop();
  thread_.join();
  if (breach_) return breach_;
  // A walk would slow every run, so it needs a reason.
  const bool disk_shrank = room_at(job_.workspace).disk + job_.limits.disk / 2 < room_at_start_.disk;
  if (!steps_failed && !disk_shrank) return std::nullopt;
  disk_.reset();
  return look_at_disk({}, Clock::time_point::max());
}

void Warden::watch(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  for (auto pause = shortest_pause; !breach_;) {
    if (stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) return;
    const auto before = Clock::now();
    breach_ = look();
    pause = std::clamp((Clock::now() - before) * pause_per_look, shortest_pause, longest_pause);
  }
  on_breach_(*breach_);
}

Warden::Breach Warden::look() {
  const int most_threads = std::min(job_.limits.processes, INT_MAX - own_processes) + own_processes;
  const Processes processes = processes_from(sandbox_, most_threads);
  if (processes.threads > most_threads) {
    return past(fmt::format("{} processes and threads", job_.limits.processes), "--max-processes");
  }
  if (processes.memory > most_memory_ && exact_memory_of(processes.ids) > most_memory_) {
    return past(size_in_words(most_memory_) + " of memory", "--max-memory");
  }
  if (auto breach = look_at_disk(processes.ids, Clock::now() + time_for_disk)) return breach;
  return look_at_machine(processes.memory);
}

Warden::Breach Warden::look_at_disk(std::span<const pid_t> processes, Clock::time_point until) {
  if (!disk_) disk_.emplace(std::vector<std::string>{job_.workspace, job_.scratch}, start_);
  const bool is_complete = disk_->advance(until);
  const std::uint64_t used = disk_->bytes() + (is_complete ? nameless_files_of(processes) : 0);
  if (is_complete) disk_.reset();
  if (used <= job_.limits.disk) return std::nullopt;
  return past(size_in_words(job_.limits.disk) + " of disk space", "--max-disk");
}

// This also catches what the counts cannot see, and several runs that each keep to their limits.
Warden::Breach Warden::look_at_machine(std::uint64_t own_memory) const {
  const Room room = room_at(job_.workspace);
  // A machine that was short from the start can still run small steps.
  const auto is_short = [&](std::uint64_t Room::* part) {
    return room.*part < std::min(machine_reserve.*part, room_at_start_.*part / 2);
  };
  // Stopping a small run would not help a machine whose memory another program took.
  if (is_short(&Room::memory) && own_memory > machine_reserve.memory) {
    return fmt::format("left only {} of this machine's memory (use less, or free some)", size_in_words(room.memory));
  }
  if (!is_short(&Room::disk) && !is_short(&Room::files)) return std::nullopt;
  return fmt::format("left only {} {}",
                     is_short(&Room::disk) ? size_in_words(room.disk) : fmt::format("room for {} files", room.files),
                     short_of_disk);
}

}  // namespace runner::sandbox
