#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "runner/machine/site.hpp"

namespace runner::machine {

// An open run that will never end by itself.
struct Orphan {
  ledger::Run run;
  std::string reason;
};

struct Orphans {
  std::vector<Orphan> found;
  std::optional<std::chrono::seconds> next_lapse;  // Of another machine's lease.
};

// A lease has lapsed once this machine has seen it unrenewed for its whole length, so clocks need not agree.
Orphans find_orphans(Site& site);

}  // namespace runner::machine
