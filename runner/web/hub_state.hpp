#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "runner/machine/client.hpp"
#include "runner/machine/pacing.hpp"
#include "runner/machine/presence.hpp"

namespace runner::web {

// What the hub last said. It looks only when asked, so a closed page costs a host nothing. For one thread at a time.
class HubState {
 public:
  static constexpr int runs_per_page = 50;

  HubState(project::Project project, std::stop_token stop) : project_(std::move(project)), stop_(std::move(stop)) {}

  // Follows the project to a new hub, and looks at it if there may be news. A failure becomes `trouble`.
  void update();
  // Makes the next `update` look in any case.
  void expire();

  bool has_hub() const { return !url_.empty(); }
  bool is_open() const { return client_ != nullptr; }
  // Throws the trouble unless `is_open`.
  machine::Client& client();
  const std::optional<Error>& trouble() const { return trouble_; }
  const std::vector<machine::ListedMachine>& machines() const { return machines_; }

  // The open and the newest runs.
  const std::vector<ledger::Run>& newest_runs() const { return newest_; }
  // Downwards from that number.
  std::vector<ledger::Run> runs_from(int number);
  // Throws Error when there is no such run.
  ledger::Run run(const ledger::Ledger& ledger, int number) const;

 private:
  void follow_link();
  void look();
  void list();

  project::Project project_;
  std::stop_token stop_;
  std::string url_;
  machine::Clock::time_point next_link_check_;
  std::unique_ptr<machine::Client> client_;
  std::optional<machine::HubWatcher> watcher_;
  std::optional<Error> trouble_;
  bool is_switched_on_ = false;
  machine::Clock::time_point next_listing_;
  std::vector<ledger::Run> newest_;
  std::vector<machine::ListedMachine> machines_;
};

}  // namespace runner::web
