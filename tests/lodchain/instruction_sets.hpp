#pragma once

#include <functional>

#include <gtest/gtest.h>

#include "lodchain/simd/dispatch.hpp"

namespace lodchain {

// Calls `check` with each instruction set from `first` down.
inline void with_each_instruction_set(const std::function<void()>& check, InstructionSet first = instruction_set) {
  const InstructionSet best = instruction_set;
  for (int set = first; set >= baseline; --set) {
    SCOPED_TRACE(set);
    instruction_set = static_cast<InstructionSet>(set);
    check();
  }
  instruction_set = best;
}

}  // namespace lodchain
