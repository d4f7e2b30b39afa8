#pragma once

#include "runner/confine/rules.hpp"

namespace runner::confine {

// The version of the kernel's Landlock interface. Throws Error where it is missing or too old.
int landlock_abi();

inline bool landlock_holds_signals(int abi) {
  return abi >= 6;
}

// Binds this process and all that it starts. Throws Error.
void apply_landlock(const Rules& rules, int abi);

}  // namespace runner::confine
