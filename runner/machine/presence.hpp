#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "runner/machine/client.hpp"

namespace runner::machine {

// Keeps a switched-on machine listed in the ledger. Its record travels with the pushes that it makes anyway, so it
// needs one of its own only when it begins, ends, has news, or has been idle for long.
class Presence {
 public:
  Presence(Client& client, std::vector<std::string> only, int jobs);
  Presence(const Presence&) = delete;
  Presence& operator=(const Presence&) = delete;
  ~Presence() { client_.set_rider(nullptr); }

  // Returns how long until the next call is due.
  std::chrono::seconds keep_up(const std::vector<ledger::Decline>& declined);
  // Never throws: an entry that stays behind shows as silent.
  void leave();

 private:
  Client& client_;
  std::string key_;
  ledger::MachineRecord record_;
};

struct ListedMachine {
  ledger::MachineRecord record;
  bool is_on = false;     // Otherwise it ended without saying so.
  std::vector<int> runs;  // That it is running.
};

std::vector<ListedMachine> list_machines(Client& client);

}  // namespace runner::machine
