#pragma once

#include <string>

#include "runner/git/repository.hpp"
#include "runner/git/tips.hpp"
#include "runner/ledger/ledger.hpp"

namespace runner::scheduling {

// All that a decision rests on. Nothing in this folder starts a process or changes what it is given here.
struct View {
  const git::Repository& repository;
  const git::Tips& tips;
  const ledger::Ledger& ledger;
  std::string own_branch;  // The one that this machine's clone has checked out.

  // Whether a new action takes the branch's older files at once, rather than when it next moves.
  bool is_foremost(const std::string& branch) const { return branch == tips.default_branch || branch == own_branch; }

  // Whether the branch is a lesser one that has not moved since before the ledger began.
  bool is_dormant(const std::string& branch) const {
    if (is_foremost(branch)) return false;
    const auto first = ledger.summary().first_tips.find(branch);
    return ledger.is_new() || (first != ledger.summary().first_tips.end() && first->second == tips.of(branch));
  }

  // The run whose output this change is, or 0 for a person's.
  int writer_of(const git::Change& change) const {
    return ledger.writer_of(change.path, change.before.id, change.after.id);
  }

  // The same, but a squash hides which version a run deleted. So an output that is gone counts as the work of any run
  // that has deleted its path since it was written.
  int likely_writer_of(const git::Change& change) const {
    if (change.after.is_file()) return writer_of(change);
    const int writer = ledger.writer_of(change.path, {}, change.before.id), deleter = ledger.deleter_of(change.path);
    return writer == 0 ? writer_of(change) : deleter > writer ? deleter : 0;
  }
};

}  // namespace runner::scheduling
