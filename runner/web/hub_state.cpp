#include "runner/web/hub_state.hpp"

#include <algorithm>

#include "runner/machine/runs.hpp"

namespace runner::web {

using namespace std::chrono_literals;
using machine::Clock;

void HubState::update() {
  try {
    if (Clock::now() >= next_link_check_) follow_link();
    if (!client_) return;
    const bool was_on = std::exchange(is_switched_on_, client_->is_switched_on());
    watcher_->wait(Clock::now());
    if (watcher_->has_news()) look();
    if (!trouble_ && (was_on != is_switched_on_ || Clock::now() >= next_listing_)) list();
  } catch (const Error& trouble) {
    trouble_ = trouble;
    if (watcher_) watcher_->back_off();
  }
}

void HubState::expire() {
  next_link_check_ = {};
  if (watcher_) watcher_->look_again_in(0s);
}

void HubState::follow_link() {
  next_link_check_ = Clock::now() + 2s;
  const std::string before = std::exchange(url_, {});
  try {
    url_ = project_.hub_url();
  } catch (const Error& unlinked) {
    trouble_ = unlinked;
  }
  if (client_ && url_ == before && client_->follow_settings()) return;
  watcher_.reset();
  client_.reset();
  newest_.clear();
  machines_.clear();
  if (!has_hub()) return;
  auto client = std::make_unique<machine::Client>(project_);
  watcher_.emplace(*client).look_again_in(0s);
  client_ = std::move(client);
}

void HubState::look() {
  watcher_->begin_look();
  client_->refresh(stop_);
  list();
  watcher_->succeeded();
  trouble_.reset();
}

void HubState::list() {
  newest_ = machine::list_runs(*client_, runs_per_page);
  machines_ = machine::list_machines(*client_);
  // A run's time, and a machine's silence, grow without news from the hub.
  const bool is_busy = std::ranges::count(newest_, ledger::Status::running, &ledger::Run::status) > 0;
  next_listing_ = Clock::now() + (is_busy ? 500ms : 30s);
}

machine::Client& HubState::client() {
  if (!client_) update();
  if (!client_) throw trouble_.value_or(Error("the project has no hub"));
  return *client_;
}

std::vector<ledger::Run> HubState::runs_from(int number) {
  const ledger::Ledger ledger = client().ledger();
  std::vector<ledger::Run> runs;
  int next = ledger.listed_from(number);
  for (int row = 0; row < runs_per_page && next > 0; ++row, next = ledger.listed_from(next - 1)) {
    if (ledger.run(next) != nullptr) runs.push_back(run(ledger, next));
  }
  return runs;
}

ledger::Run HubState::run(const ledger::Ledger& ledger, int number) const {
  const auto listed = std::ranges::find(newest_, number, &ledger::Run::number);
  return listed != newest_.end() ? *listed : machine::require_run(ledger, number);
}

}  // namespace runner::web
