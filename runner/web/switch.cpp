#include "runner/web/switch.hpp"

#include <memory>

#include "runner/machine/machine.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::web {

void Switch::turn_on() {
  const std::scoped_lock lock(mutex_);
  if (is_serving_) return;
  auto client = std::make_unique<machine::Client>(project_);
  if (client->is_switched_on())
    throw Error("this machine is already switched on", "To switch it from here, end `runner start` first.");
  sandbox::require_sandbox();
  failure_.reset();
  is_serving_ = true;
  machine_ = std::jthread([this, client = std::move(client)](const std::stop_token& stop) { serve(*client, stop); });
}

void Switch::serve(machine::Client& client, const std::stop_token& stop) {
  const machine::Listener listener{.run_moved = [this](const ledger::Run&) { note(std::nullopt); },
                                   .trouble = [this](const Error& trouble) { note(trouble); }};
  try {
    machine::serve(client, {}, listener, stop);
    note(std::nullopt);
  } catch (const Error& failure) {
    note(failure);
  } catch (const std::exception& failure) {
    note(Error(failure.what()));
  }
  const std::scoped_lock lock(mutex_);
  is_serving_ = false;
}

void Switch::note(std::optional<Error> failure) {
  const std::scoped_lock lock(mutex_);
  failure_ = std::move(failure);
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
  return failure_;
}

}  // namespace runner::web
