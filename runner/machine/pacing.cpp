#include "runner/machine/pacing.hpp"

#include <algorithm>
#include <random>

#include "runner/secrets/secrets.hpp"
#include "runner/trust/trust.hpp"

namespace runner::machine {
namespace {

using namespace std::chrono_literals;
using Depth = os::Watcher::Depth;

constexpr auto poll_interval = 2s;
constexpr auto first_retry = 250ms;
constexpr int most_doublings = 8;
constexpr int doublings_for_rate_limit = 4;

}  // namespace

HubWatcher::HubWatcher(Client& client) : hub_(client.hub()), git_folder_(client.project().common_git_folder()) {}

void HubWatcher::begin_look() {
  news_ = false;
  next_look_.reset();
  // The clone's reflog tells that it pushed a moment after the hub does, and when it changes branch.
  watcher_.watch(git_folder_ / "logs", Depth::tree);
  watcher_.watch(git_folder_ / "reftable", Depth::folder);
  watcher_.watch(git_folder_ / "config", Depth::folder);
  // A new grant or approval may let this machine take a run that it has left.
  for (const std::filesystem::path& folder : {secrets::grants_folder(), trust::approvals_folder()}) {
    std::error_code unwritable;
    std::filesystem::create_directories(folder, unwritable);
    watcher_.watch(folder, Depth::folder);
  }
  const std::optional<std::filesystem::path>& hub = hub_.settings().folder;
  const bool watched = hub && watcher_.watch(*hub, Depth::folder) && watcher_.watch(*hub / "refs", Depth::tree);
  if (hub) watcher_.watch(*hub / "reftable", Depth::folder);
  if (!watched) look_again_in(poll_interval);
}

void HubWatcher::look_again_in(Clock::duration delay) {
  next_look_ = std::min(Clock::now() + delay, next_look_.value_or(Clock::time_point::max()));
}

int HubWatcher::back_off() {
  const int doublings = failures_ + (hub_.take_rate_limit() ? doublings_for_rate_limit : 0);
  const auto delay = first_retry * (1 << std::min(doublings, most_doublings));
  // Machines that met the same outage should not all come back at once.
  next_look_ = Clock::now() + delay + delay * (std::random_device()() % 25) / 100;
  return ++failures_;
}

void HubWatcher::wait(std::optional<Clock::time_point> deadline) {
  if (next_look_) deadline = std::min(*next_look_, deadline.value_or(*next_look_));
  std::optional<std::chrono::milliseconds> limit;
  if (deadline) limit = std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now());
  news_ = watcher_.wait(limit);
}

}  // namespace runner::machine
