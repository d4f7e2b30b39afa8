#include "runner/machine/presence.hpp"

#include <algorithm>

#include "runner/machine/claims.hpp"

namespace runner::machine {
namespace {

// In seconds. These rest on wall clocks, so they decide what is listed and never who may save.
constexpr std::int64_t sign_interval = 1800;
constexpr std::int64_t silent_after = 2 * sign_interval + 300;
constexpr std::int64_t forgotten_after = 7L * 24 * 3600;

}  // namespace

Presence::Presence(Site& site, std::vector<std::string> only, int jobs)
    : site_(site),
      key_(site.identity().key()),
      record_{.name = site.identity().name, .only = std::move(only), .jobs = jobs} {
  site_.set_rider([this](ledger::Ledger& ledger) {
    record_.seen = unix_time();
    std::erase_if(ledger.machines(),
                  [&](const auto& other) { return other.second.seen < record_.seen - forgotten_after; });
    ledger.machines()[key_] = record_;
  });
}

std::chrono::seconds Presence::keep_up(const std::vector<ledger::Decline>& declined) {
  record_.declined = declined;
  site_.update([&](const scheduling::View& view, ledger::Ledger& ledger) -> std::optional<Proposal> {
    // Some hosts make the first thing that is pushed their default branch.
    if (view.tips.branches.empty()) return std::nullopt;
    const auto listed = ledger.machines().find(key_);
    const auto is_told = [&](const ledger::Decline& decline) {
      return std::ranges::count(listed->second.declined, decline) > 0;
    };
    const bool is_current = listed != ledger.machines().end() &&
                            std::abs(unix_time() - listed->second.seen) < sign_interval &&
                            listed->second.only == record_.only && listed->second.jobs == record_.jobs &&
                            std::ranges::all_of(declined, is_told);
    return is_current ? std::nullopt : std::optional(Proposal{"List a machine"});
  });
  return std::chrono::seconds(sign_interval);
}

void Presence::leave() {
  site_.set_rider(nullptr);
  try {
    site_.update([&](const scheduling::View&, ledger::Ledger& ledger) {
      return ledger.machines().erase(key_) > 0 ? std::optional(Proposal{"Unlist a machine"}) : std::nullopt;
    });
  } catch (const Error&) {
    return;
  }
}

std::vector<ListedMachine> list_machines(Site& site) {
  const ledger::Ledger ledger = site.ledger();
  std::vector<ListedMachine> machines;
  for (const auto& [key, record] : ledger.summary().machines) {
    const std::string id = Identity::id_in(key);
    const bool is_on = id == site.identity().id ? site.is_switched_on() : unix_time() - record.seen < silent_after;
    ListedMachine& machine = machines.emplace_back(record, is_on);
    for (const ledger::Run& run : ledger.open_runs()) {
      if (run.lease.nonce.starts_with(id) && run.machine == record.name) machine.runs.push_back(run.number);
    }
  }
  std::ranges::stable_sort(machines, {}, [](const ListedMachine& machine) { return machine.record.name; });
  return machines;
}

}  // namespace runner::machine
