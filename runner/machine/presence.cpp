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

Presence::Presence(Client& client, std::vector<std::string> only, int jobs)
    : client_(client),
      key_(client.identity().key()),
      record_{.name = client.identity().name, .only = std::move(only), .jobs = jobs} {
  client_.set_rider([this](ledger::Ledger& ledger) {
    record_.seen = unix_time();
    std::erase_if(ledger.machines(),
                  [&](const auto& other) { return other.second.seen < record_.seen - forgotten_after; });
    ledger.machines()[key_] = record_;
  });
}

std::chrono::seconds Presence::keep_up(const std::vector<ledger::Decline>& declined) {
  record_.declined = declined;
  client_.update([&](const scheduling::Snapshot& snapshot, ledger::Ledger& ledger) -> std::optional<Proposal> {
    // Some hosts make the first thing that is pushed their default branch.
    if (snapshot.tips.branches.empty()) return std::nullopt;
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
  client_.set_rider(nullptr);
  try {
    client_.update([&](const scheduling::Snapshot&, ledger::Ledger& ledger) {
      return ledger.machines().erase(key_) > 0 ? std::optional(Proposal{"Unlist a machine"}) : std::nullopt;
    });
  } catch (const Error&) {
    return;
  }
}

std::vector<ListedMachine> list_machines(Client& client) {
  const ledger::Ledger ledger = client.ledger();
  std::vector<ListedMachine> machines;
  for (const auto& [key, record] : ledger.summary().machines) {
    const std::string id = Identity::id_in(key);
    const bool is_on = id == client.identity().id ? client.is_switched_on() : unix_time() - record.seen < silent_after;
    ListedMachine& machine = machines.emplace_back(record, is_on);
    for (const ledger::Run& run : ledger.open_runs()) {
      if (run.lease.nonce.starts_with(id) && run.machine == record.name) machine.runs.push_back(run.number);
    }
  }
  std::ranges::stable_sort(machines, {}, [](const ListedMachine& machine) { return machine.record.name; });
  return machines;
}

}  // namespace runner::machine
