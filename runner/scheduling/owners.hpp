#pragma once

#include <map>
#include <set>
#include <string>

#include "runner/ledger/ledger.hpp"

namespace runner::scheduling {

// Tells which files an output may be made from: those that every run which wrote it had taken. Steps do not say, so
// files that have only run together share their outputs, and an output that many files add to soon has no owner.
class Owners {
 public:
  using Paths = std::set<std::string>;

  Owners(const ledger::Ledger& ledger, std::string action_file)
      : ledger_(ledger), action_file_(std::move(action_file)) {}

  // Outputs of the same runs get the same object.
  const Paths& of(const std::string& output);

 private:
  const ledger::Ledger& ledger_;
  std::string action_file_;
  std::map<std::set<const ledger::Run*>, Paths> by_writers_;
};

}  // namespace runner::scheduling
