#include "runner/sandbox/choice.hpp"

#include <fmt/core.h>

#include "runner/os/error.hpp"
#include "runner/os/text.hpp"
#include "runner/sandbox/bubblewrap.hpp"
#include "runner/sandbox/confined.hpp"

namespace runner::sandbox {
namespace {

constexpr const char* no_sandbox_cure =
    "Install bubblewrap, and let it make user namespaces. On Ubuntu 24.04 and later: sudo sysctl "
    "kernel.apparmor_restrict_unprivileged_userns=0. In Docker: --privileged.\n"
    "Or use Linux 5.19 or later with `landlock` in /sys/kernel/security/lsm, and for a container Docker 23 or later.";

std::optional<std::string> failure_of(const os::Finished& trial) {
  if (trial.ok()) return std::nullopt;
  if (trial.errors.empty()) return fmt::format("exit status {}", trial.status);
  return os::first_line(trial.errors);
}

std::optional<std::string> choose() {
  auto first = os::find_program("bwrap") ? failure_of(try_bubblewrap()) : "it is not installed";
  const auto second = first ? failure_of(try_confined()) : std::nullopt;
  if (!second) return first;
  throw Error(fmt::format("steps need a sandbox, and this machine offers neither bubblewrap ({}) nor Landlock ({})",
                          *first, *second),
              no_sandbox_cure);
}

}  // namespace

const std::optional<std::string>& why_not_bubblewrap() {
  static const auto reason = choose();
  return reason;
}

void require_sandbox() {
  why_not_bubblewrap();
}

}  // namespace runner::sandbox
