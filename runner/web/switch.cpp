#include "runner/web/switch.hpp"

#include <cstdio>
#include <memory>

#include "runner/machine/machine.hpp"
#include "runner/os/lock.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::web {
namespace {

void print(const Error& trouble) {
  std::fprintf(stderr, "error: %s\n", sandbox::masked(std::string(trouble.what()) + '\n' + trouble.cure()).c_str());
}

std::optional<Error> serve(machine::Site& site, const std::stop_token& stop) {
  try {
    machine::serve(site, {}, {.run_moved = [](const ledger::Run&) {}, .trouble = print}, stop);
    return std::nullopt;
  } catch (const Error& failure) {
    return failure;
  } catch (const std::exception& failure) {
    return Error(failure.what());
  }
}

}  // namespace

void Switch::turn_on() {
  const std::scoped_lock lock(mutex_);
  if (is_serving_) return;
  auto site = std::make_unique<machine::Site>(project_);
  if (os::FolderLock::is_held(site->switch_folder()))
    throw Error("this machine is already switched on", "To switch it from here, end `runner start` first.");
  sandbox::require_sandbox();
  failure_.reset();
  is_serving_ = true;
  machine_ = std::jthread([this, site = std::move(site)](const std::stop_token& stop) {
    failure_ = serve(*site, stop);
    is_serving_ = false;
  });
}

void Switch::turn_off() {
  const std::scoped_lock lock(mutex_);
  machine_.request_stop();
}

Switch::Position Switch::position() {
  const std::scoped_lock lock(mutex_);
  if (!is_serving_) return Position::off;
  return machine_.get_stop_token().stop_requested() ? Position::stopping : Position::on;
}

std::optional<Error> Switch::failure() {
  const std::scoped_lock lock(mutex_);
  return is_serving_ ? std::nullopt : failure_;
}

}  // namespace runner::web
